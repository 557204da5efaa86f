/* What the spawner needs in the place of a C library. A system call that fails returns -errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

long system_call(long number, long a, long b, long c, long d, long e);
/* Like vfork, but the child runs FUNCTION on a stack of its own, whose highest address is TOP. */
long system_vfork(void (*function)(void), void *top);

/* SYSTEM(kill, pid, signal) makes a system call. It takes from one to five arguments. */
#define SYSTEM_ARGUMENTS(number, a, b, c, d, e, ...)                                               \
    number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e)
#define SYSTEM(name, ...) system_call(SYSTEM_ARGUMENTS(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0))

/* Times are in nanoseconds. */
#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

/* Returns a clock's time in nanoseconds, or -1. */
int64_t clock_ns(long clock);
/* Returns the number at the start of TEXT, or 0. */
long parse_digits(const char *text);

/* STACK is as the kernel laid it out: argc, then argv, then the environment. */
void spawner_main(long *stack);
