#include "sampling/ptrace/repair/watch.h"

#include <sys/syscall.h>

bool call_watch_is_on(const struct call_watch *watch)
{
    return watch->result_is_final || watch->in_call || watch->handlers;
}

void call_watch_final_result(struct call_watch *watch)
{
    watch->result_is_final = true;
}

void call_watch_handler(struct call_watch *watch, bool in_call)
{
    /* A handler inside a watched one always counts, or its return would be taken for the outer's.
     */
    if (watch->handlers) {
        watch->handlers++;
    } else if (in_call) {
        watch->handlers = 1;
        watch->calls_left = MOST_CALLS_IN_HANDLER;
    }
}

void call_watch_enter(struct call_watch *watch, long number)
{
    /* A handler returns through this call, which brings back the interrupted call's result. */
    bool handler_returns = number == SYS_rt_sigreturn;
    watch->in_call = true;
    watch->result_is_final = handler_returns;
    if (!watch->handlers)
        return;
    watch->calls_left--;
    if (!watch->calls_left)
        watch->handlers = 0;
    else if (handler_returns)
        watch->handlers--;
}

void call_watch_leave(struct call_watch *watch)
{
    watch->in_call = false;
}
