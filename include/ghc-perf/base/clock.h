/* The time. */
#pragma once

/* Seconds on a clock that never goes back. */
double clock_seconds(void);
/* The present in UTC, as 2026-01-31T12:00:00Z, for the caller to free. */
char *clock_timestamp(void);
