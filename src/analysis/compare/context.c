/* What makes two sides hard to compare. */
#include "ghc-perf/results/context.h"

#include "ghc-perf/analysis/compare/compare.h"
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
        apart = entry->pools.items[i]->apart ? entry->pools.items[i]->apart->name : apart;
    if (entry->pools.count > 1)
        warn(warnings,
             xasprintf(
                 "%s holds batches of %s that differ in %s; for each metric the latest is used",
                 side->name, entry->name, apart));
    if (pool_context(pool, KEY_SAMPLED))
        warn(warnings,
             xasprintf("%s was taken under sampling, which slows a program a little", side->name));
    if (pool_context(pool, KEY_ESTIMATED))
        warn(warnings,
             xasprintf("%s holds estimates (%s)", side->name, pool_context(pool, KEY_ESTIMATED)));
    if (pool_context(pool, KEY_DISTURBED))
        warn(warnings, xasprintf("%s has disturbed runs of %s: %s", side->name, entry->name,
                                 pool_context(pool, KEY_DISTURBED)));
    if (pool_context(pool, KEY_FAILED_RUN) || pool_context(pool, KEY_IGNORED_FAILURE))
        warn(warnings, xasprintf("%s has failed runs of %s", side->name, entry->name));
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
    times = times ? times : pool_column(pool, PATH_RTS "//mut_cpu_seconds");
    return times ? times->values.count : 0;
}

void compare_contexts(const struct side *base, const struct side_entry *first,
                      const struct side *new, const struct side_entry *second,
                      struct strvec *warnings)
{
    static const struct {
        enum context_key key;
        const char *title;
        bool optional; /* its absence says something too */
        bool typed;    /* commands that differ may well show it */
    } keys[] = {{KEY_CPU, "CPU"},
                {KEY_HOST, "host"},
                {KEY_KERNEL, "kernel"},
                {KEY_RTS_WAY, "RTS way"},
                {KEY_GHC_VERSION, "GHC version"},
                {KEY_CPU_LIST, "list of CPUs", true},
                {KEY_ASLR, "ASLR setting", true},
                {KEY_SHELL, "shell", true},
                {KEY_STDIN, "input", true},
                {KEY_RTS_FLAGS, "list of RTS flags", true, true}};
    const struct pool *left = main_pool(first);
    const struct pool *right = main_pool(second);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *one = pool_context(left, keys[i].key);
        const char *other = pool_context(right, keys[i].key);
        if (keys[i].typed && !pools_agree(left, right, KEY_COMMAND))
            continue;
        if (one && other ? !equal(one, other) : keys[i].optional && (one || other))
            warn(warnings, xasprintf("the %s differs: %s in %s, %s in %s", keys[i].title,
                                     one ? one : "the default", base->name,
                                     other ? other : "the default", new->name));
    }
    warn_of_side(base, first, second, warnings);
    warn_of_side(new, second, first, warnings);
    /* One run a side, as of a build, has no interval to mislead. */
    if (count_times(left) * count_times(right) > 1 && !pools_are_paired(left, right))
        warn(warnings, xstrdup("times from separate batches can drift apart with the machine's "
                               "state, which no interval shows; "
                               "'ghc-perf ab' interleaves the runs, as does 'history measure "
                               "--again --interleave'"));
}
