#include "heap/pace.h"

#include <math.h>

/* The share of the run that censuses may take. As much again may go to slightly higher peaks. */
#define SHARE 0.03
/* So much may be spent in any case, so that a short run has some censuses too. */
#define FREE_SECONDS 0.005
/* A heap that is this much larger than any before is always counted. */
#define NEW_PEAK 1.05
/* A guess at the time of a major collection with its census, which is on the high side. */
#define SECONDS_PER_BYTE 3e-9
/* Collections are forced no more often than this, nor than this many times in the run so far. */
#define LEAST_FORCED_GAP 0.1
#define MOST_FORCED 20.0
#define MOST_CENSUSES 200.0

static bool can_afford(double now, double cost)
{
    return cost < FREE_SECONDS + SHARE * now;
}

enum census_need census_pace_need(const struct census_pace *pace, double now, double live_bytes)
{
    if (live_bytes > NEW_PEAK * pace->most_bytes)
        return CENSUS_NEEDED;
    if (live_bytes > pace->most_bytes && can_afford(now, pace->spent_on_small_peaks))
        return CENSUS_NEEDED;
    if (pace->interval > 0)
        return now - pace->last_at >= pace->interval ? CENSUS_NEEDED : CENSUS_SKIP;
    bool is_due = now - pace->last_at > now / MOST_CENSUSES;
    return is_due && can_afford(now, pace->spent) ? CENSUS_IF_IDLE : CENSUS_SKIP;
}

bool census_pace_forces(const struct census_pace *pace, double now, double bytes)
{
    double gap = now - pace->last_at;
    if (pace->interval > 0)
        return gap >= pace->interval;
    return gap > fmax(LEAST_FORCED_GAP, now / MOST_FORCED) &&
           can_afford(now, pace->spent + bytes * SECONDS_PER_BYTE);
}

void census_pace_note(struct census_pace *pace, double now, double live_bytes, double pause,
                      bool was_forced)
{
    pace->spent += was_forced ? fmax(pause, live_bytes * SECONDS_PER_BYTE) : pause;
    if (live_bytes > pace->most_bytes && live_bytes <= NEW_PEAK * pace->most_bytes)
        pace->spent_on_small_peaks += pause;
    pace->last_at = now;
    pace->most_bytes = fmax(pace->most_bytes, live_bytes);
}
