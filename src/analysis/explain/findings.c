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
    ROW(compiler_phase_finder)         \
    ROW(child_processes_finder)        \
    ROW(major_gc_finder)               \
    ROW(parallel_gc_finder)            \
    ROW(contention_finder)             \
    ROW(pinned_fragmentation_finder)   \
    ROW(deep_stack_finder)             \
    ROW(mutable_arrays_finder)         \
    ROW(space_leak_finder)             \
    ROW(gc_pauses_finder)              \
    ROW(lists_finder)                  \
    ROW(dictionaries_finder)           \
    ROW(gc_frequency_finder)           \
    ROW(gc_copying_finder)             \
    ROW(allocation_finder)             \
    ROW(mutator_finder)                \
    ROW(foreign_finder)                \
    ROW(kernel_finder)                 \
    ROW(waiting_finder)                \
    ROW(allocation_growth_finder)      \
    ROW(heap_growth_finder)            \
    ROW(memory_growth_finder)
// clang-format on
REGISTRY(struct finder, finders, FINDERS);

#define LEAST_SHARE_REPORTED 0.05
/* A finding is left out if it has less than both of these. */
#define SLIGHT_SECONDS 0.02
#define SLIGHT_WALL_SHARE 0.02
/* A specific finding leads if it has this share of its own clock, and this of the wall time. */
#define LEAST_SHARE_TO_LEAD 0.2
#define LEAST_WALL_SHARE_TO_LEAD 0.1

void finding_deinit(struct finding *finding)
{
    free(finding->text);
    free(finding->next);
    free(finding->command);
}

/* CPU time is spread over the wall time in which the program ran, so that both can be ranked. */
static double wall_seconds_of(const struct explanation *explanation, const struct finding *finding)
{
    const struct evidence *slow = explanation->slow;
    if (finding->clock == CLOCK_OF_WALL)
        return finding->seconds;
    double running = slow->wall_parts[WALL_RUNNING] + slow->wall_parts[WALL_GC] +
                     slow->wall_parts[WALL_PROFILING];
    return running > 0 ? finding->seconds * fmin(running / slow->figures.cpu, 1) : finding->seconds;
}

static bool comes_before(const struct explanation *explanation, const struct finding *a,
                         const struct finding *b)
{
    if (a->leads != b->leads)
        return a->leads;
    return wall_seconds_of(explanation, a) > wall_seconds_of(explanation, b);
}

/* The sort is by insertion, so that equals stay in the order of the table. */
void explanation_rank_findings(struct explanation *explanation)
{
    struct finding *findings = explanation->findings.items;
    for (size_t i = 1; i < explanation->findings.count; i++) {
        struct finding finding = findings[i];
        size_t place = i;
        for (; place > 0 && comes_before(explanation, &finding, &findings[place - 1]); place--)
            findings[place] = findings[place - 1];
        findings[place] = finding;
    }
}

/* Of a program that mostly sleeps, even a large share of the CPU time may be next to nothing. */
static bool is_considerable(const struct explanation *explanation, const struct finding *finding)
{
    double wall = explanation->extra_seconds[CLOCK_OF_WALL];
    bool is_slight = finding->seconds < fmin(SLIGHT_SECONDS, SLIGHT_WALL_SHARE * wall);
    /* Where one side only waits longer, its few extra seconds of CPU time are noise. */
    bool is_noise = false;
    if (explanation->fast && explanation->clock == CLOCK_OF_WALL &&
        finding->clock == CLOCK_OF_CPU) {
        double extra_cpu = explanation->slow->figures.cpu - explanation->fast->figures.cpu;
        is_noise = extra_cpu < LEAST_WALL_SHARE_TO_LEAD * wall && finding->seconds < wall / 2;
    }
    return finding->share >= LEAST_SHARE_REPORTED && !is_slight && !is_noise;
}

static bool is_large(const struct explanation *explanation, const struct finding *finding)
{
    double wall = explanation->extra_seconds[CLOCK_OF_WALL];
    return finding->share >= LEAST_SHARE_TO_LEAD &&
           wall_seconds_of(explanation, finding) >= LEAST_WALL_SHARE_TO_LEAD * wall;
}

/* Leaves the draft ready for the next finder. */
static void clear_draft(struct finding_draft *draft)
{
    strbuf_deinit(&draft->text);
    strvec_deinit(&draft->values);
    free(TAKE(draft->command));
    draft->next = NULL;
    draft->cure = (struct cure){0};
    draft->is_notable = false;
    draft->leads = false;
    draft->needs_proof = false;
    draft->names_class = false;
}

static void run_finder(struct explanation *explanation, const struct finder *finder,
                       struct finding_draft *draft)
{
    struct finding finding = {.id = finder->id, .clock = finder->clock};
    finding.seconds = finder->find(draft);
    double extra = explanation->extra_seconds[finder->clock];
    if (extra > 0)
        finding.share = fmin(finding.seconds / extra, 1);
    bool has_no_shares = !(explanation->extra_seconds[CLOCK_OF_CPU] > 0) && finder->concerns;
    bool is_reported = is_considerable(explanation, &finding) || has_no_shares ||
                       draft->is_notable || draft->leads || draft->needs_proof;
    if (!isnan(finding.seconds) && is_reported) {
        bool may_lead = has_no_shares || is_large(explanation, &finding);
        finding.leads = draft->leads || (finder->is_specific && may_lead);
        finding.needs_proof = draft->needs_proof;
        finding.text = span_dup(span_trim(strbuf_span(&draft->text)));
        finding.next = xstrdup(draft->next);
        finding.command = TAKE(draft->command);
        finding.cure = draft->cure;
        ARRAY_PUSH(explanation->findings, finding);
        draft->has_specific_finding |= finder->is_specific;
        draft->heap_is_described |= draft->names_class;
        draft->has_leader |= finding.leads;
    }
    clear_draft(draft);
}

extern const struct finder no_difference_finder, too_little_known_finder;

void explanation_add_findings(struct explanation *explanation)
{
    struct evidence unknown = {.figures = figures_of(NULL)};
    struct finding_draft draft = {
        .explanation = explanation,
        .slow = explanation->slow,
        .fast = explanation->fast ? explanation->fast : &unknown,
        .alone = !explanation->fast,
    };
    for (unsigned cost = 0; explanation->extra_seconds[CLOCK_OF_CPU] > 0 && cost < COSTS; cost++)
        draft.unexplained[cost] = fmax(draft.slow->costs[cost] - draft.fast->costs[cost], 0);
    if (!explanation->concerns)
        run_finder(explanation, &no_difference_finder, &draft);
    for (size_t i = 0; finders[i]; i++)
        if (finders[i]->concerns == ANY_CONCERN ||
            (explanation->concerns & (finders[i]->concerns | CONCERN_TIME)))
            run_finder(explanation, finders[i], &draft);
    if (!explanation->findings.count)
        run_finder(explanation, &too_little_known_finder, &draft);
    explanation_rank_findings(explanation);
}
