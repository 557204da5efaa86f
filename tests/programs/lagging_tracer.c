/*
 * A library that is preloaded into ghc-perf. It holds the tracer up each time that it asks for the
 * next thread that has stopped, as a busy machine does now and then.
 */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LAG_MICROSECONDS = 5000 };

pid_t waitpid(pid_t pid, int *status, int options)
{
    if (options == (WNOHANG | __WALL))
        usleep(LAG_MICROSECONDS);
    return wait4(pid, status, options, NULL);
}
