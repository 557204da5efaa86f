#include "ghc-perf/base/random.h"

#include <inttypes.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"

/* 2^64 divided by the golden ratio. Multiplying by it spreads low bits over the whole word. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

uint64_t random_bits(void)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits)
        return bits;
    /* Early in boot the kernel has no entropy yet, so mix the time with the process ID. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    bits = (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 42;
    return bits * GOLDEN_RATIO;
}

char *random_id(void)
{
    return xasprintf("%016" PRIx64, random_bits());
}

/* This is the inside-out form of the Fisher-Yates shuffle. */
size_t *random_order(size_t count)
{
    size_t *order = xcalloc(count, sizeof *order);
    for (size_t i = 1; i < count; i++) {
        size_t other = random_bits() % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
