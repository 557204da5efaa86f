/*
 * Uses threads, signals, job control and long system calls, all of which a careless tracer would
 * disturb. It prints the same lines on every run.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t alarms, queued;
static char block[1 << 21];

static void count(int signal, siginfo_t *info, void *context)
{
    if (signal == SIGALRM)
        alarms++;
    else
        queued += info->si_value.sival_int;
}

static void *work(void *unused)
{
    for (volatile int i = 0; i < 300000; i++)
        ;
    return NULL;
}

static void *become_echo(void *unused)
{
    execl("/bin/echo", "echo", "exec from a thread", NULL);
    return NULL;
}

static void threads_and_signals(void)
{
    struct sigaction action = {.sa_sigaction = count, .sa_flags = SA_SIGINFO};
    pthread_t threads[4];
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGRTMIN, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1000}}, NULL);
    while (!alarms)
        work(NULL);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 1; i <= 20; i++)
        pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){i});
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("alarms %d, queued %d\n", alarms, queued);
}

static void children(void)
{
    int status;
    pthread_t thread;
    if (fork() == 0) {
        pthread_create(&thread, NULL, become_echo, NULL);
        for (;;)
            work(NULL);
    }
    wait(&status);
    pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        raise(SIGTERM);
    }
    waitpid(child, &status, WUNTRACED);
    usleep(1000);
    printf("stopped by %d, and stays so: %d\n", WSTOPSIG(status), waitpid(child, &status, WNOHANG));
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    printf("killed by %d\n", WTERMSIG(status));
}

/* When the first child ends, it sends a SIGCHLD. That is ignored, and must not end a wait. */
static void fragile_calls(void)
{
    int ends[2], broken = 0, cut = 0, poller = epoll_create1(0), zero = open("/dev/zero", O_RDONLY);
    struct epoll_event event;
    if (fork() == 0)
        _exit(work(NULL) != NULL);
    for (int i = 0; i < 3; i++) {
        work(NULL);
        if (epoll_wait(poller, &event, 1, 1) < 0)
            broken++;
    }
    if (pipe(ends) == 0 && fork() == 0) {
        close(ends[1]);
        while (read(ends[0], block, 4096) > 0)
            ;
        _exit(0);
    }
    for (int i = 0; i < 2; i++) {
        if (read(zero, block, sizeof block) != sizeof block)
            cut++;
        if (write(ends[1], block, sizeof block) != sizeof block)
            cut++;
    }
    close(ends[1]);
    while (wait(NULL) > 0)
        ;
    printf("%d calls failed, %d were cut short\n", broken, cut);
}

int main(void)
{
    sigset_t blocked;
    setvbuf(stdout, NULL, _IONBF, 0);
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    printf("nothing blocked: %d\n", sigisemptyset(&blocked));
    threads_and_signals();
    children();
    fragile_calls();
    return 7;
}
