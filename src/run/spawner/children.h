/* The spawner's descendants. It is a subreaper, so every orphan among them becomes its child. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Deadlines are on CLOCK_MONOTONIC. This one has always passed, so nothing waits for it. */
#define DO_NOT_WAIT 1

/* Waits for one of SIGNALS, until DEADLINE unless that is 0. Returns the signal, or 0. */
int await_signal(uint64_t signals, int64_t deadline, siginfo_t *info);
/*
 * Reaps the children that have ended, and sets *REAPED if there were any. Returns whether any live.
 */
bool children_remain(bool *reaped);
/* Gives the children until DEADLINE to end by themselves. Returns whether any are left. */
bool children_outlast(int64_t deadline);
/* Kills every descendant, whatever its process group or session. */
void children_kill(void);
