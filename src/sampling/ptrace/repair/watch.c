#include "sampling/ptrace/repair/watch.h"

#include <sys/syscall.h>

#include "sampling/ptrace/repair/system_call.h"

enum { MOST_CALLS_IN_HANDLER = 1000 };

bool call_watch_is_on(const struct call_watch *watch)
{
    return watch->settled || watch->in_call || watch->handlers;
}

void call_watch_result_given(struct call_watch *watch)
{
    watch->settled = !system_call_end_is_marked;
}

void call_watch_handler(struct call_watch *watch, bool at_call)
{
    if (system_call_end_is_marked || (!at_call && !watch->handlers))
        return;
    if (!watch->handlers++)
        watch->calls_left = MOST_CALLS_IN_HANDLER;
}

void call_watch_call(struct call_watch *watch, long number)
{
    watch->in_call = number >= 0;
    if (!watch->in_call)
        return;
    watch->settled = number == SYS_rt_sigreturn;
    if (watch->handlers)
        watch->handlers = --watch->calls_left ? watch->handlers - watch->settled : 0;
}
