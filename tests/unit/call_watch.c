/* The watch that keeps a final result from being repaired. It needs no tracee. */
#include <sys/syscall.h>

#include "sampling/ptrace/repair/watch.h"
#include "unit.h"

static void make_call(struct call_watch *watch, long number)
{
    call_watch_enter(watch, number);
    call_watch_leave(watch);
}

static void a_result_is_final_until_the_next_call(void **state)
{
    struct call_watch watch = {0};
    assert_false(call_watch_is_on(&watch));
    call_watch_final_result(&watch);
    assert_true(watch.result_is_final);
    assert_true(call_watch_is_on(&watch));
    call_watch_enter(&watch, SYS_read);
    assert_false(watch.result_is_final);
    assert_true(call_watch_is_on(&watch));
    call_watch_leave(&watch);
    assert_false(call_watch_is_on(&watch));
}

static void a_handler_outside_a_call_is_not_watched(void **state)
{
    struct call_watch watch = {0};
    call_watch_handler(&watch, false);
    assert_false(call_watch_is_on(&watch));
}

static void the_result_that_a_handler_returns_to_is_final(void **state)
{
    struct call_watch watch = {0};
    call_watch_handler(&watch, true);
    make_call(&watch, SYS_write);
    assert_false(watch.result_is_final);
    assert_true(call_watch_is_on(&watch));
    make_call(&watch, SYS_rt_sigreturn);
    assert_true(watch.result_is_final);
    make_call(&watch, SYS_write);
    assert_false(call_watch_is_on(&watch));
}

static void the_return_of_an_inner_handler_does_not_end_the_watch(void **state)
{
    struct call_watch watch = {0};
    call_watch_handler(&watch, true);
    call_watch_handler(&watch, false);
    make_call(&watch, SYS_rt_sigreturn);
    make_call(&watch, SYS_write);
    assert_true(call_watch_is_on(&watch));
    make_call(&watch, SYS_rt_sigreturn);
    make_call(&watch, SYS_write);
    assert_false(call_watch_is_on(&watch));
}

static void a_handler_that_never_returns_is_not_watched_for_ever(void **state)
{
    struct call_watch watch = {0};
    call_watch_handler(&watch, true);
    for (int i = 1; i < MOST_CALLS_IN_HANDLER; i++)
        make_call(&watch, SYS_write);
    assert_true(call_watch_is_on(&watch));
    make_call(&watch, SYS_write);
    assert_false(call_watch_is_on(&watch));
}

UNIT_GROUP(call_watch)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_is_final_until_the_next_call),
        cmocka_unit_test(a_handler_outside_a_call_is_not_watched),
        cmocka_unit_test(the_result_that_a_handler_returns_to_is_final),
        cmocka_unit_test(the_return_of_an_inner_handler_does_not_end_the_watch),
        cmocka_unit_test(a_handler_that_never_returns_is_not_watched_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
