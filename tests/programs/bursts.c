/* Short bursts between sleeps, a long one, and a long system call. It prints the share of each. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static char block[1 << 21];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static APART int small(int count)
{
    for (volatile int i = 0; i < count; i++)
        ;
    return 0;
}

static APART int large(int count)
{
    for (volatile int i = count; i > 0; i--)
        ;
    return 0;
}

static APART int fill(int fd)
{
    return read(fd, block, sizeof block) < 0;
}

int main(void)
{
    double spent[3] = {0};
    int fd = open("/dev/urandom", O_RDONLY);
    for (int turn = 0; turn < 1200; turn++) {
        int kind = turn % 12 < 10 ? 0 : turn % 12 - 9;
        double start = now();
        kind == 0 ? small(300000) : kind == 1 ? large(3000000) : fill(fd);
        spent[kind] += now() - start;
        usleep(300);
    }
    double all = spent[0] + spent[1] + spent[2];
    printf("small %g\nlarge %g\nfill %g\n", spent[0] / all, spent[1] / all, spent[2] / all);
    return 0;
}
