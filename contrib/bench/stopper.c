/*
 * stopper HERTZ PROGRAM [ARG...]: the least that a sampler on ptrace must do. It stops the program,
 * reads its registers and lets it go, and passes its signals on.
 */
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t program;

static void interrupt(int signal)
{
    ptrace(PTRACE_INTERRUPT, program, NULL, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 3 || posix_spawn(&program, argv[2], NULL, NULL, argv + 2, environ) != 0)
        return 2;
    struct timeval period = {0, 1000000 / strtol(argv[1], NULL, 10)};
    struct user_regs_struct registers;
    int status = 0;
    if (ptrace(PTRACE_SEIZE, program, NULL, NULL) != 0)
        return 1;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    while (waitpid(program, &status, 0) == program && WIFSTOPPED(status)) {
        ptrace(PTRACE_GETREGS, program, NULL, &registers);
        ptrace(PTRACE_CONT, program, NULL, status >> 16 ? 0L : WSTOPSIG(status));
    }
    return status != 0;
}
