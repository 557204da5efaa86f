/* The little of a C library that the spawner needs. Calls return -errno on failure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

long system_call(long number, long a, long b, long c, long d, long e);
/* vfork, with the child running FUNCTION on its own stack, which ends at TOP. */
long system_vfork(void (*function)(void), void *top);

#define SYSTEM_ARGUMENTS(number, a, b, c, d, e, ...)                                               \
    number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e)
#define SYSTEM(name, ...) system_call(SYSTEM_ARGUMENTS(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0))

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* A clock's time in nanoseconds, or -1. */
int64_t clock_ns(long clock);
/* The number that starts TEXT, or 0. */
long parse_digits(const char *text);

void spawner_main(long *stack);
