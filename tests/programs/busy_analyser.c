/*
 * A library that is preloaded into ghc-perf. The thread that scans heaps seems to be at work until
 * it is waited for, as it may be throughout a short run on a busy machine.
 */
#include <errno.h>
#include <pthread.h>

int pthread_tryjoin_np(pthread_t thread, void **result)
{
    (void)thread;
    (void)result;
    return EBUSY;
}
