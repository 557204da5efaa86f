/* The time. */
#pragma once
#include <stdint.h>

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
/* The present in UTC, as 2026-01-31T12:00:00Z, for the caller to free. */
char *clock_timestamp(void);
char *clock_timestamp_of(int64_t seconds);
