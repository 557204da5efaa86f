#include "analysis/explain/findings.h"

#include "analysis/explain/finder.h"
#include "ghc-perf/base/registry.h"

/* Each takes its seconds before the later ones see them, so specific causes come first. */
// clang-format off
#define FINDERS(ROW)                   \
    ROW(profiling_changed_code_finder) \
    ROW(sanity_checks_finder)          \
    ROW(debug_runtime_finder)          \
    ROW(profiling_overhead_finder)     \
    ROW(parallel_gc_finder)            \
    ROW(gc_frequency_finder)           \
    ROW(gc_copying_finder)             \
    ROW(allocation_finder)             \
    ROW(mutator_finder)                \
    ROW(foreign_finder)                \
    ROW(kernel_finder)                 \
    ROW(waiting_finder)
// clang-format on
REGISTRY(struct finder, finders, FINDERS);

#define LEAST_SHARE_REPORTED 0.05

/* Stands in for the fast side when a program is explained alone. */
static struct evidence unknown_evidence(void)
{
    struct evidence unknown = {
        .wall = NAN,
        .cpu = NAN,
        .system = NAN,
        .gc = NAN,
        .allocated = NAN,
        .copied = NAN,
        .residency = NAN,
        .collections = NAN,
        .parallel_collections = NAN,
    };
    for (size_t i = 0; i < COSTS; i++)
        unknown.costs[i] = NAN;
    return unknown;
}

static struct time_groups extra_time_by_group(const struct explanation *explanation)
{
    double extra[COSTS];
    for (size_t i = 0; i < COSTS; i++) {
        extra[i] = explanation->slow->costs[i];
        if (explanation->fast)
            extra[i] -= explanation->fast->costs[i];
    }
    return (struct time_groups){
        .mutator = extra[ACTIVITY_MUTATOR] + extra[ACTIVITY_ALLOCATION] + extra[ACTIVITY_STM] +
                   extra[ACTIVITY_SCHEDULER] + extra[ACTIVITY_EVENTLOG] + extra[ACTIVITY_STARTUP],
        .gc = extra[ACTIVITY_GC] + extra[ACTIVITY_RUNTIME],
        .gc_wait = extra[ACTIVITY_GC_WAIT],
        .sanity = extra[ACTIVITY_SANITY],
        .profiling = extra[ACTIVITY_PROFILING],
        .foreign = extra[ACTIVITY_FOREIGN],
        .kernel = extra[ACTIVITY_KERNEL],
        .waiting = extra[COST_WAITING],
        .unknown = extra[ACTIVITY_UNKNOWN],
    };
}

/* Inserts the drafted finding after all those whose share is at least as large. */
static void insert_finding(struct explanation *explanation, const char *id, double share,
                           const struct finding_draft *draft)
{
    struct finding finding = {
        .id = id,
        .share = share,
        .text = span_dup(span_trim(strbuf_span(&draft->text))),
        .next = xstrdup(draft->next),
    };
    size_t place = explanation->findings.count;
    ARRAY_PUSH(explanation->findings, finding);
    struct finding *findings = explanation->findings.items;
    for (; place > 0 && findings[place - 1].share < share; place--)
        findings[place] = findings[place - 1];
    findings[place] = finding;
}

static void run_finder(struct explanation *explanation, const struct finder *finder,
                       struct finding_draft *draft)
{
    strbuf_resize(&draft->text, 0);
    double seconds = finder->find(draft);
    if (isnan(seconds))
        return;
    double share = 0;
    if (explanation->extra_seconds > 0)
        share = fmin(seconds / explanation->extra_seconds, 1);
    if (finder->always_reported || share >= LEAST_SHARE_REPORTED)
        insert_finding(explanation, finder->id, share, draft);
}

/* When the times do not differ there is no cause to look for, so this is the only finding. */
static void add_no_difference(struct explanation *explanation, struct finding_draft *draft)
{
    const struct judgement *time = &explanation->time;
    const char *reason = "too small or too unsure to have a cause";
    if (explanation->same_program)
        reason = "the program, command and allocation are the same, so any change is probably the "
                 "machine's";
    if (isfinite(time->low) && isfinite(time->high))
        strbuf_printf(&draft->text,
                      "The change in wall time is %+.1f%%, with a 95%% interval from %+.1f%% to "
                      "%+.1f%%: %s. ",
                      100 * time->change, 100 * time->low, 100 * time->high, reason);
    else
        draft_add_figure(draft, "Single runs vary by about as much: wall time is",
                         draft->slow->wall, draft->fast->wall, UNIT_SECONDS);
    draft_add_allocation(draft);
    draft->next = "If a small change matters, compare steadier figures: ghc-perf ab -r 100 -e "
                  "instructions, or --cachegrind.";
    insert_finding(explanation, "no-difference", 0, draft);
}

void explanation_add_findings(struct explanation *explanation)
{
    struct evidence unknown = unknown_evidence();
    struct finding_draft draft = {
        .explanation = explanation,
        .slow = explanation->slow,
        .fast = explanation->fast ? explanation->fast : &unknown,
        .alone = !explanation->fast,
        .unexplained = extra_time_by_group(explanation),
    };
    if (explanation->differs) {
        for (size_t i = 0; finders[i]; i++)
            run_finder(explanation, finders[i], &draft);
    } else {
        add_no_difference(explanation, &draft);
    }
    strbuf_deinit(&draft.text);
}
