#include "ghc-perf/base/system/clock.h"

#include <time.h>

#include "ghc-perf/base/memory.h"

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double clock_cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

char *clock_timestamp_of(int64_t seconds)
{
    time_t when = seconds;
    struct tm parts = {0};
    char text[48];
    gmtime_r(&when, &parts);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return xstrdup(text);
}

char *clock_timestamp(void)
{
    return clock_timestamp_of(time(NULL));
}
