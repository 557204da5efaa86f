#include "ghc-perf/base/random.h"

#include <inttypes.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"

uint64_t random_bits(void)
{
    uint64_t bits;
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits)
        return bits;
    struct timespec now; /* early in boot the kernel has no entropy yet */
    clock_gettime(CLOCK_REALTIME, &now);
    bits = (uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 42;
    return bits * 0x9e3779b97f4a7c15U;
}

char *random_id(void)
{
    return xasprintf("%016" PRIx64, random_bits());
}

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
