/* The spawner's descendants. It is a subreaper, so every orphan among them becomes its child. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Waits for one of SIGNALS, until DEADLINE unless that is 0. Returns the signal, or 0. */
int await_signal(uint64_t signals, int64_t deadline, siginfo_t *info);
/* Reaps the dead, and tells whether any child is left. Sets *REAPED if it reaped one. */
bool children_remain(bool *reaped);
/* Gives the children until DEADLINE to end by themselves. */
bool children_outlast(int64_t deadline);
/* Kills every descendant, whatever its process group or session. */
void children_kill(void);
