/*
 * callers MODE ROUNDS: does work whose stacks are known. A round takes up to a millisecond.
 *   split    `heavy` gives `spin` three times the work that `light` does
 *   family   does the work of `split` in a thread, and in a forked child
 *   deep     does the work of `split` under a thousand large frames
 *   faults   `toucher` takes page faults, and `spin` takes none
 *   library  loads the mathematics library late, and works in it
 *   clock    `ask` reads the CPU clock, between calls of `light`, and its share is printed
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline, visibility("default")))

/* Writing to this keeps loops from being removed, and calls from becoming jumps. */
static volatile unsigned long sink;

enum { MEAN_TURNS = 100000 };
static _Thread_local long light_turns = MEAN_TURNS;

NOT_INLINED static void spin(long turns)
{
    for (long i = 0; i < turns; i++)
        sink = sink * 31 + 7;
}

NOT_INLINED static void heavy(void)
{
    spin(3 * light_turns);
    sink++;
}

NOT_INLINED static void light(void)
{
    spin(light_turns);
    sink++;
}

/* Rounds differ in length, since equal ones can fall in step with the samples and bias them. */
NOT_INLINED static void *split(void *rounds)
{
    for (long i = 0; i < (long)rounds; i++) {
        light_turns = MEAN_TURNS / 2 + i * 61803 % MEAN_TURNS;
        heavy();
        light();
    }
    return NULL;
}

NOT_INLINED static void deep(int levels, long rounds)
{
    volatile char frame[200];
    frame[levels % 200] = 1;
    if (levels)
        deep(levels - 1, rounds);
    else
        split((void *)rounds);
    sink += (unsigned long)frame[levels % 200];
}

NOT_INLINED static void toucher(void)
{
    enum { SIZE = 1 << 20 };
    char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < SIZE; at += 4096)
        memory[at] = 1;
    munmap(memory, SIZE);
}

NOT_INLINED static void library(long rounds)
{
    double (*function)(double);
    *(void **)&function = dlsym(dlopen("libm.so.6", RTLD_NOW), "j0");
    for (long i = 0; i < rounds * 20000; i++)
        sink += (unsigned long)function((double)i);
}

NOT_INLINED static clock_t ask(void)
{
    clock_t start = clock();
    while (clock() - start < CLOCKS_PER_SEC / 1000)
        ;
    return clock() - start;
}

static int ask_often(long rounds)
{
    clock_t asking = 0;
    for (long i = 0; i < rounds; i++) {
        asking += ask();
        light();
    }
    return printf("%g\n", (double)asking / (double)clock()) < 0;
}

static int family(long rounds)
{
    pthread_t thread;
    if (fork() == 0)
        _exit(split((void *)rounds) != NULL);
    return pthread_create(&thread, NULL, split, (void *)rounds) || pthread_join(thread, NULL) ||
           wait(NULL) < 0;
}

int main(int argc, char **argv)
{
    long rounds = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "family") == 0)
        return family(rounds);
    if (strcmp(argv[1], "clock") == 0)
        return ask_often(rounds);
    if (strcmp(argv[1], "split") == 0)
        split((void *)rounds);
    if (strcmp(argv[1], "deep") == 0)
        deep(1000, rounds);
    if (strcmp(argv[1], "library") == 0)
        library(rounds);
    for (long i = 0; strcmp(argv[1], "faults") == 0 && i < rounds; i++) {
        toucher();
        light();
    }
    return 0;
}
