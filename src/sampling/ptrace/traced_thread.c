#include "sampling/ptrace/traced_thread.h"

#include <sys/ptrace.h>

#include "ghc-perf/base/system/clock.h"

void traced_thread_interrupt(struct traced_thread *thread)
{
    thread->seen_use = tracee_cpu_use(&thread->tracee);
    thread->interrupted_at = clock_seconds();
    thread->interrupted = ptrace(PTRACE_INTERRUPT, thread->tracee.tid, NULL, NULL) == 0;
}
