/*
 * loop TURNS [thread|fork]: runs a loop of exactly two instructions TURNS times, in the main
 * thread, another thread or a child. Numbers of equal length take equally many instructions to
 * read.
 */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *turn(void *digits)
{
    unsigned long turns = 0;
    for (const char *at = digits; *at; at++)
        turns = turns * 10 + (unsigned long)(*at - '0');
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#endif
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 2 && strcmp(argv[2], "thread") == 0)
        return pthread_create(&thread, NULL, turn, argv[1]) || pthread_join(thread, NULL);
    if (argc > 2 && fork() != 0)
        return wait(NULL) < 0;
    turn(argv[1]);
    return 0;
}
