/*
 * Turns what wall.h has seen of the Haskell threads into elapsed time, and spaces the ticks. What a
 * tick sees stands for half of the time to the tick on either side of it.
 */
#pragma once

#include "sampling/ptrace/wall.h"

/*
 * Begins the tick that was DUE at that time, and records what the last one saw. All the time by
 * which it is late goes to the last one, since a late tick often finds threads waiting for us.
 */
void wall_advance(struct wall *wall, double due);
/* Records all the time that has passed. Call it before the recorder is paused, resumed or saved. */
void wall_flush(struct wall *wall);
/* Records all of one process's time up to now, for when no tick will follow. */
void wall_record_rest(struct wall *wall, struct wall_process *process);
/*
 * Returns how many seconds apart ticks must be for sampling to cost little. It changes slowly, and
 * does not ask whether the program runs or sleeps. A period that depended on what the latest tick
 * saw would give too much time to the states that are costly to list.
 */
double wall_least_period(const struct wall *wall);
