#include "ghc-perf/ghc/rts/report_filter.h"

#include "unit.h"

#define HEAD " bytes allocated in the heap\n           3,384 bytes copied during GC\n\n"
#define TAIL                                                                                       \
    "  MUT     time  792.519s  (798.495s elapsed)\n\n"                                             \
    "  Alloc rate    3,291,739,430 bytes per MUT second\n\n"                                       \
    "  Productivity  94.3% of total user, 94.2% of total elapsed\n\n"
#define REPORT "         753,064" HEAD TAIL
#define REFUSAL                                                                                    \
    "child: Warning: Ignoring GHCRTS variable as RTS options are disabled.\n"                      \
    "         Link with -rtsopts to enable them.\n"

/* Feeds STREAM in two pieces, cut at each place in turn. EXPECTED must come out every time. */
static void check(enum report_policy policy, const char *stream, const char *expected)
{
    for (size_t cut = 0; cut <= strlen(stream); cut++) {
        AUTO(report_filter_reset) struct report_filter filter = {.policy = policy};
        report_filter_feed(&filter, span_head(span_of(stream), cut), 1);
        report_filter_feed(&filter, span_skip(span_of(stream), cut), 1);
        report_filter_remove_pending(&filter);
        report_filter_flush(&filter);
        assert_string_equal(strbuf_text(&filter.out), expected);
    }
}

static void removes_only_the_report(void **state)
{
    check(REPORTS_REMOVE_LAST, "a\nprogress 42  " REPORT, "a\nprogress 42  ");
    check(REPORTS_REMOVE_LAST, REPORT "from atexit\n", "from atexit\n");
    check(REPORTS_REMOVE_LAST, "step 422,608,765,195,440" HEAD TAIL, "step 42");
    check(REPORTS_REMOVE_LAST, "         753,064" HEAD "from a thread\n" TAIL, "from a thread\n");
    check(REPORTS_REMOVE_LAST, "5 bytes allocated in the heap\nmine\n",
          "5 bytes allocated in the heap\nmine\n");
    check(REPORTS_REMOVE_LAST, "         753,064" HEAD REPORT, "         753,064" HEAD);
}

static void earlier_reports_follow_the_policy(void **state)
{
    check(REPORTS_REMOVE_LAST, REPORT "x" REPORT, REPORT "x");
    check(REPORTS_REMOVE_ALL, REPORT "x" REPORT, "x");
    check(REPORTS_KEEP, REPORT "x" REPORT, REPORT "x" REPORT);
}

static void holds_back_only_what_could_be_ours(void **state)
{
    AUTO(report_filter_reset)
    struct report_filter filter = {.policy = REPORTS_REMOVE_ALL, .removes_refusals = true};
    report_filter_feed(&filter, span_of("prompt>"), 1);
    assert_string_equal(strbuf_text(&filter.out), "prompt>");
    assert_true(filter.deadline == 0);
    report_filter_feed(&filter, span_of("\nchild: "), 1);
    assert_true(filter.deadline > 1);
    assert_true(filter.deadline < 1.1);
    report_filter_feed(&filter, span_skip(span_of(REFUSAL "end\n"), strlen("child: ")), 1);
    assert_string_equal(strbuf_text(&filter.out), "prompt>\nend\n");
    assert_true(filter.refused);
}

UNIT_GROUP(report_filter)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(removes_only_the_report),
                                       cmocka_unit_test(earlier_reports_follow_the_policy),
                                       cmocka_unit_test(holds_back_only_what_could_be_ours)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
