/* Prints what a process inherits, so that a measured run can be compared with a direct one. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 0; i < argc; i++)
        printf("argument %s\n", argv[i]);
    for (char **entry = environ; *entry; entry++)
        printf("variable %s\n", *entry);
    for (int fd = 0; fd < 256; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("descriptor %d flags %o terminal %d\n", fd, fcntl(fd, F_GETFL), isatty(fd));
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            printf("signal %d blocked %d ignored %d\n", number, sigismember(&blocked, number),
                   action.sa_handler == SIG_IGN);
    }
    printf("group %d personality %x\n", getpgrp(), personality(0xffffffff));
    return 0;
}
