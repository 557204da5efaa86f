#include "run/spawner/system.h"

#include <stddef.h>
#include <time.h>

/*
 * Each architecture's header defines system_call, system_vfork, and the entry point _start, which
 * calls spawner_main with the initial stack pointer.
 */
#if defined(__x86_64__)
#include "run/spawner/x86_64.h"
#elif defined(__aarch64__)
#include "run/spawner/aarch64.h"
#else
#error "ghc-perf runs on x86-64 and AArch64"
#endif

/*
 * The compiler may emit calls to these two. Their stores are volatile, so that it does not turn
 * their own loops into such calls.
 */
void *memset(void *memory, int byte, size_t count);
void *memcpy(void *to, const void *from, size_t count);

void *memset(void *memory, int byte, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i] = (char)byte;
    return memory;
}

void *memcpy(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

int64_t clock_ns(long clock)
{
    struct timespec time = {0};
    if (SYSTEM(clock_gettime, clock, &time) < 0)
        return -1;
    return time.tv_sec * SECOND + time.tv_nsec;
}

long parse_digits(const char *text)
{
    long number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}
