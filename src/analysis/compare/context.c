/* Warnings about what makes two sides hard to compare: their machines, settings and failures. */
#include "ghc-perf/results/context.h"

#include "ghc-perf/analysis/compare/compare.h"
#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/results/label.h"

enum { MOST_WARNINGS = 20 };

static void warn(struct strvec *warnings, char *text)
{
    if (warnings->count < MOST_WARNINGS && !strvec_contains(warnings, text))
        strvec_add(warnings, text);
    free(text);
}

static const struct pool *main_pool(const struct side_entry *entry)
{
    const struct pool *timed = side_entry_pool(entry, METRIC_WALL);
    return timed ? timed : side_entry_latest(entry);
}

static void warn_of_side(const struct side *side, const struct side_entry *entry,
                         const struct side_entry *other, struct strvec *warnings)
{
    const struct pool *pool = main_pool(entry);
    const char *apart = "their origin";
    for (size_t i = entry->pools.count; i-- > 0;)
        if (entry->pools.items[i]->apart)
            apart = entry->pools.items[i]->apart->name;
    if (entry->pools.count > 1)
        warn(warnings,
             xasprintf(
                 "%s holds batches of %s that differ in %s; for each metric the latest is used",
                 side->name, entry->name, apart));
    if (pool_context(pool, KEY_SAMPLED))
        warn(warnings,
             xasprintf("%s was taken under sampling, which slows a program a little", side->name));
    if (pool_context(pool, KEY_PACED_BY))
        warn(warnings, xstrdup("a harness runs faster code more often, so the figures of its whole "
                               "process get no verdict; " HARNESS_CURE));
    if (pool_context(pool, KEY_ESTIMATED))
        warn(warnings,
             xasprintf("%s holds estimates (%s)", side->name, pool_context(pool, KEY_ESTIMATED)));
    if (pool_context(pool, KEY_DISTURBED))
        warn(warnings, xasprintf("%s has disturbed runs of %s: %s", side->name, entry->name,
                                 pool_context(pool, KEY_DISTURBED)));
    if (pool_context(pool, KEY_FAILED_RUN) || pool_context(pool, KEY_IGNORED_FAILURE))
        warn(warnings, xasprintf("%s has failed runs of %s", side->name, entry->name));
    const struct pool *phases = side_entry_phases(entry);
    AUTO_FREE char *caveat = phases_caveat(phases ? phases : pool, side_entry_phases(other));
    if (caveat)
        warn(warnings, xasprintf("in %s, %s %s", side->name, entry->name, caveat));
    for (size_t i = 0; i < pool->columns.count; i++) {
        const char *metric = pool->columns.items[i].metric;
        AUTO_FREE char *whole =
            span_ends(span_of(metric), ":u") ? xstrndup(metric, strlen(metric) - 2) : NULL;
        if (whole && side_entry_pool(other, whole) && !side_entry_pool(other, metric))
            warn(warnings, xasprintf("%s counted %s in user space only and the other side the "
                                     "kernel too, so they are not compared; "
                                     "ask for it with :u on both",
                                     side->name, label_last_part(metric)));
    }
}

static size_t count_times(const struct pool *pool)
{
    const struct column *times = pool_column(pool, METRIC_WALL);
    times = times ? times : pool_column(pool, METRIC_CPU);
    times = times ? times : pool_column(pool, PATH_RTS "//mut_cpu_seconds");
    return times ? times->values.count : 0;
}

static bool has_few_runs_of_harness(const struct pool *pool)
{
    size_t processes = pool_context(pool, KEY_RUNS_ARE) ? pool->batches.count : count_times(pool);
    return pool_context(pool, KEY_HARNESS) && processes && processes < RUNS_TO_SHOW_NOISE;
}

/* A setting that is worth a warning if the sides differ in it. */
static const struct setting {
    const char *title;
    enum context_key key;
    bool has_default;        /* A batch that lacks the key was measured with the default. */
    bool is_part_of_command; /* Commands that differ may well do so on purpose. */
} settings[] = {
    {.key = KEY_RTS_WAY, .title = "RTS way"},
    {.key = KEY_GHC_VERSION, .title = "GHC version"},
    {.key = KEY_COMPILED_WITH, .title = "build"},
    {.key = KEY_BUILD_JOBS, .title = "number of builds at a time", .has_default = true},
    {.key = KEY_CPU_LIST, .title = "list of CPUs", .has_default = true},
    {.key = KEY_ASLR, .title = "ASLR setting", .has_default = true},
    {.key = KEY_SHELL, .title = "shell", .has_default = true},
    {.key = KEY_GHC_TIMINGS,
     .title = "timing of phases, which adds to the work,",
     .has_default = true},
    {.key = KEY_HARNESS, .title = "harness that timed one iteration"},
    {.key = KEY_STDIN, .title = "input", .has_default = true},
    {.key = KEY_RTS_FLAGS,
     .title = "list of RTS flags",
     .has_default = true,
     .is_part_of_command = true},
};

struct named_pool {
    const char *name; /* That of its side. */
    const struct pool *pool;
};

static void warn_if_different(const struct setting *setting, struct named_pool base,
                              struct named_pool new, struct strvec *warnings)
{
    const char *before = pool_context(base.pool, setting->key);
    const char *after = pool_context(new.pool, setting->key);
    if (equal_or_null(before, after) || (!setting->has_default && !(before && after)))
        return;
    if (setting->is_part_of_command && !pools_agree(base.pool, new.pool, KEY_COMMAND))
        return;
    /* The sides of `nofib` are called after their compilers, which are meant to differ. */
    if (equal_or_null(before, base.name) && equal_or_null(after, new.name))
        return;
    before = before ? before : "the default";
    after = after ? after : "the default";
    warn(warnings, xasprintf("the %s differs: %s in %s, %s in %s", setting->title, before,
                             base.name, after, new.name));
}

static void warn_of_differences(struct named_pool base, struct named_pool new,
                                struct strvec *warnings)
{
    for (unsigned key = 0; key < CONTEXT_KEYS; key++) {
        const struct context_key_info *info = context_key_info(key);
        struct setting machine = {.key = key, .title = key == KEY_CPU ? "CPU" : info->name};
        if (info->role == CONTEXT_MACHINE)
            warn_if_different(&machine, base, new, warnings);
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        warn_if_different(&settings[i], base, new, warnings);
}

void compare_contexts(const struct side *base, const struct side_entry *first,
                      const struct side *new, const struct side_entry *second,
                      struct strvec *warnings)
{
    const struct pool *left = main_pool(first);
    const struct pool *right = main_pool(second);
    warn_of_differences((struct named_pool){base->name, left},
                        (struct named_pool){new->name, right}, warnings);
    warn_of_side(base, first, second, warnings);
    warn_of_side(new, second, first, warnings);
    /* A single run of anything else, as of a build, gives no interval that could mislead. */
    if (has_few_runs_of_harness(left) || has_few_runs_of_harness(right))
        warn(warnings,
             xstrdup("a harness's spread is that within one process, and times can differ far more "
                     "between processes; to confirm a change in time, interleave several, with "
                     "'ghc-perf ab --harness', or a suite's 'repeat' and 'history measure "
                     "--interleave'"));
    else if (count_times(left) * count_times(right) > 1 && !pools_are_paired(left, right))
        warn(warnings, xstrdup("times from separate batches can drift apart with the machine's "
                               "state, which no interval shows; "
                               "'ghc-perf ab' interleaves the runs, as does 'history measure "
                               "--again --interleave'"));
}
