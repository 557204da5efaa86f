/*
 * Does three kinds of work between sleeps: short bursts, long bursts, and a long system call. It
 * prints the share of its CPU time that each kind took.
 */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

static char block[1 << 21];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static NOT_INLINED int small(int count)
{
    for (volatile int i = 0; i < count; i++)
        ;
    return 0;
}

static NOT_INLINED int large(int count)
{
    for (volatile int i = count; i > 0; i--)
        ;
    return 0;
}

static NOT_INLINED int fill(int fd)
{
    return read(fd, block, sizeof block) < 0;
}

enum kind { SMALL, LARGE, FILL, KINDS };

/* Runs one piece of work, and then sleeps. Returns the CPU seconds that the work took. */
static double time_work(enum kind kind, int fd)
{
    double start = now();
    if (kind == SMALL)
        small(300000);
    else if (kind == LARGE)
        large(3000000);
    else
        fill(fd);
    double seconds = now() - start;
    usleep(300);
    return seconds;
}

int main(void)
{
    double spent[KINDS] = {0};
    int fd = open("/dev/urandom", O_RDONLY);
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 10; i++)
            spent[SMALL] += time_work(SMALL, fd);
        spent[LARGE] += time_work(LARGE, fd);
        spent[FILL] += time_work(FILL, fd);
    }
    double all = spent[SMALL] + spent[LARGE] + spent[FILL];
    printf("small %g\nlarge %g\nfill %g\n", spent[SMALL] / all, spent[LARGE] / all,
           spent[FILL] / all);
    return 0;
}
