/* Tries the RTS flags that findings suggest, so that only those which help are advised. */
#include "analysis/explain/advice.h"
#include "analysis/explain/findings.h"
#include "analysis/tune/advice.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/ghc/rts/gc_flags.h"

/* Only a finding that leads, or has this share, is worth the time. */
#define LEAST_SHARE 0.15
/* A cure has helped if it saves this fraction, and its whole interval is a saving. */
#define LEAST_GAIN 0.03
/* A suspicion needs a larger effect. */
#define LEAST_PROOF 0.15
/* A cure that hangs is given up after this many times the usual run, and a second. */
#define TIMEOUT_FACTOR 10

enum { MOST_CURES = 2, FEWEST_ROUNDS = 3, ROUNDS_AT_A_TIME = 15, MOST_ROUNDS_IF_UNSURE = 12 };

struct trial {
    struct variant base, cured;
    struct judgement judgement;
};

static void trial_deinit(struct trial *trial)
{
    variant_deinit(&trial->base);
    variant_deinit(&trial->cured);
}

/* For a program that runs all the time on a quiet machine, less CPU time should show as speed. */
static const char *metric_to_judge(const struct evidence *side, const struct cure *cure)
{
    double off_cpu = side->wall_parts[WALL_WAITING] + side->wall_parts[WALL_QUEUED];
    bool is_steady = off_cpu < side->figures.wall / 10;
    return equal(cure->metric, METRIC_CPU) && is_steady ? METRIC_WALL : cure->metric;
}

static bool is_unsure(const struct judgement *judgement)
{
    return judgement->change < -LEAST_GAIN && !(judgement->high < 0);
}

/* Returns false if the two could not be compared. */
static bool measure(struct experiment *experiment, struct trial *trial, const char *metric,
                    double seconds)
{
    struct variant *const both[] = {&trial->base, &trial->cured};
    struct rounds rounds = {.fewest = FEWEST_ROUNDS, .most = ROUNDS_AT_A_TIME, .seconds = seconds};
    do {
        if (failed(experiment_measure(experiment, both, COUNT_OF(both), rounds)) ||
            !variants_judge(&trial->base, &trial->cured, metric, &trial->judgement))
            return false;
    } while (is_unsure(&trial->judgement) && trial->judgement.base_runs < MOST_ROUNDS_IF_UNSURE &&
             !signals_received());
    return !signals_received();
}

static const char *gain_words(const char *metric)
{
    if (equal(metric, METRIC_WALL))
        return "faster";
    if (equal(metric, METRIC_CPU))
        return "less CPU time";
    return equal(metric, METRIC_ALLOCATED) ? "less allocation" : "shorter pauses";
}

static void add_cost(struct strbuf *text, const struct trial *trial, const char *metric,
                     const char *what, enum unit unit)
{
    static const double least_ratio = 1.25;
    double before = pool_mean(variant_pool(&trial->base, metric), metric);
    double after = pool_mean(variant_pool(&trial->cured, metric), metric);
    AUTO_FREE char *less = human_value(before, unit);
    AUTO_FREE char *more = human_value(after, unit);
    if (after > least_ratio * before)
        strbuf_printf(text, ", but %s of %s against %s", more, what, less);
}

static void describe_outcome(struct strbuf *text, const struct trial *trial,
                             const struct cure *cure)
{
    strbuf_printf(text, " Tried with %s: ", cure->flags);
    if (cure->helped) {
        strbuf_printf(text, "%.0f%% %s (%.0f to %.0f)", -100 * cure->change,
                      gain_words(cure->metric), -100 * cure->high, -100 * cure->low);
        add_cost(text, trial, METRIC_RESIDENT, "memory", UNIT_BYTES);
        add_cost(text, trial, METRIC_CPU, "CPU time", UNIT_SECONDS);
    } else if (trial->cured.failure) {
        const char *complaint = trial->cured.complaint;
        strbuf_printf(text, "it failed (%s%s%s)", trial->cured.failure, complaint ? ": " : "",
                      or_empty(complaint));
    } else if (variants_check_output(&trial->base, &trial->cured) == OUTPUT_DIFFERS) {
        strbuf_puts(text, "the output changed");
    } else {
        AUTO_FREE char *metric = human_metric(cure->metric);
        strbuf_printf(text, "%s, as %s changed by %+.0f%% (%+.0f to %+.0f)",
                      cure->low > 0 ? "a loss" : "no clear gain", metric, 100 * cure->change,
                      100 * cure->low, 100 * cure->high);
    }
    strbuf_putc(text, '.');
}

/* Flags from GHCRTS or +RTS overrule those that are linked in. */
static bool has_outer_flags(const struct runner_setup *setup)
{
    return *or_empty(getenv("GHCRTS")) || one_of("+RTS", (const char *const *)setup->words);
}

static void try_cure(struct experiment *experiment, const struct evidence *side,
                     struct finding *finding, double seconds)
{
    struct cure *cure = &finding->cure;
    cure->metric = metric_to_judge(side, cure);
    experiment->plan.gc_trace = equal(cure->metric, METRIC_LONGEST_PAUSE);
    AUTO(trial_deinit)
    struct trial trial = {
        .cured = {.rts_flags = cure->flags, .has_syncs = equal(cure->flags, NONMOVING_FLAG)}};
    bool is_judged = measure(experiment, &trial, cure->metric, seconds);
    if (trial.base.failure || (!is_judged && !trial.cured.failure))
        return;
    cure->was_tried = true;
    cure->change = is_judged ? trial.judgement.change : NAN;
    cure->low = is_judged ? trial.judgement.low : NAN;
    cure->high = is_judged ? trial.judgement.high : NAN;
    cure->helped = cure->high < 0 &&
                   cure->change < -(finding->needs_proof ? LEAST_PROOF : LEAST_GAIN) &&
                   variants_check_output(&trial.base, &trial.cured) != OUTPUT_DIFFERS;

    struct strbuf text = {0};
    strbuf_puts(&text, finding->text);
    describe_outcome(&text, &trial, cure);
    free(finding->text);
    finding->text = strbuf_take(&text);
    if (cure->helped && !finding->needs_proof) {
        free(finding->command);
        bool has_input = side->setup->input->kind != INPUT_SPOOLED;
        cure->may_be_overruled = has_outer_flags(side->setup);
        finding->command = has_input ? command_with_flags(experiment, cure->flags) : NULL;
    }
    if (cure->helped && (cure->is_a_test || finding->needs_proof))
        finding->leads = finding->leads || cure->change < -LEAST_PROOF;
    else if (cure->is_a_test && is_judged && cure->low > -LEAST_PROOF)
        finding->leads = false;
}

static bool is_worth_trying(const struct finding *finding)
{
    if (!finding->cure.flags)
        return false;
    /* A long pause matters whatever its share of the time. */
    return finding->leads || finding->needs_proof || finding->share >= LEAST_SHARE ||
           equal(finding->cure.metric, METRIC_LONGEST_PAUSE);
}

static void try_main_cures(struct explanation *explanation, double seconds,
                           const struct warner *narrator)
{
    const struct evidence *slow = explanation->slow;
    AUTO(experiment_deinit) struct experiment experiment = {0};
    size_t tried = 0;
    for (size_t i = 0; i < explanation->findings.count && !signals_received(); i++) {
        struct finding *finding = &explanation->findings.items[i];
        if (!is_worth_trying(finding) || (tried >= MOST_CURES && !finding->needs_proof)) {
            /* A cure that is not worth trying is not worth advising either. */
            finding->cure.flags = NULL;
            continue;
        }
        if (!tried && failed(experiment_init(&experiment, slow->setup)))
            return;
        tried++;
        experiment.hides_stderr = true;
        experiment_adopt_ghcrts(&experiment);
        if (experiment.plan.timeout == 0)
            experiment.plan.timeout = TIMEOUT_FACTOR * slow->figures.wall + 1;
        warner_say(narrator, "trying %s with %s", slow->name, finding->cure.flags);
        try_cure(&experiment, slow, finding, seconds);
    }
}

void explanation_try_cures(struct explanation *explanation, double seconds,
                           const struct warner *narrator)
{
    if (seconds > 0 && explanation->slow->takes_rts_flags)
        try_main_cures(explanation, seconds, narrator);
    size_t kept = 0;
    for (size_t i = 0; i < explanation->findings.count; i++) {
        struct finding *finding = &explanation->findings.items[i];
        if (finding->needs_proof && !finding->cure.helped)
            finding_deinit(finding);
        else
            explanation->findings.items[kept++] = *finding;
    }
    explanation->findings.count = kept;
    explanation_rank_findings(explanation);
}

char *finding_advice(const struct finding *finding)
{
    const struct cure *cure = &finding->cure;
    if (!cure->flags || finding->needs_proof || (cure->was_tried && !cure->helped))
        return xstrdup(finding->next);
    if (cure->helped)
        return xasprintf("Add %s to -with-rtsopts when you link%s. %s", cure->flags,
                         cure->may_be_overruled
                             ? ", and drop any flag of GHCRTS or +RTS that would overrule it"
                             : "",
                         finding->next);
    return xasprintf("%s Linking with %s in -with-rtsopts may help, but was not tried.",
                     finding->next, cure->flags);
}
