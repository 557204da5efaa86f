/* --ghc-timings: the time and the allocation of each phase of the compiler. */
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/run/collector.h"

#define FIGURES_OF_PHASES "ghc timings"

struct ghc_timings {
    struct collector base;
    struct timings_filter filter;
};

static void note_missing(struct job *job, const char *why)
{
    if (job_note(job, KEY_UNAVAILABLE, FIGURES_OF_PHASES ": %s", why))
        warner_say(job->warner, "--ghc-timings gives no figures: %s", why);
}

static struct error *before_run(struct collector *collector)
{
    timings_filter_reset(&((struct ghc_timings *)collector)->filter);
    return NULL;
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct timings_filter *filter = &((struct ghc_timings *)collector)->filter;
    struct job *job = collector->job;
    if (!timings_filter_is_whole(filter))
        note_missing(job, "the timings of some modules did not come on stdout, as after an error, "
                          "or with a pragma that gives " TO_FILE_FLAG);
    else if (!filter->timings.figures.weights.count)
        note_missing(job, "the compiler printed no timings");
    else
        timings_save(&filter->timings, job->name, job->results);
}

static void destroy(struct collector *collector)
{
    timings_filter_reset(&((struct ghc_timings *)collector)->filter);
}

/* The flag may lie inside a word, as in --ghc-options=-ddump-timings or a shell's command. */
static bool mentions(const struct job *job, const char *flag)
{
    for (size_t i = 1; i < job->words.count; i++)
        if (strstr(job->words.items[i], flag))
            return true;
    return false;
}

static bool asks_for_headings(const struct job *job)
{
    static const char *const flags[] = {"-v", "-v2", "-v3", "-v4", "-v5", "-dshow-passes", NULL};
    for (size_t i = 1; i < job->words.count; i++)
        if (one_of(job->words.items[i], flags))
            return true;
    return false;
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    if (pass->kind != PASS_MAIN || !job->plan->ghc_timings)
        return NULL;
    bool has_flag = mentions(job, TIMINGS_FLAG);
    if (mentions(job, TO_FILE_FLAG)) {
        note_missing(job, "with " TO_FILE_FLAG
                          " they go to files; leave that out, or give GHC " TIMINGS_FLAG
                          " and 'ghc-perf show' the folder of those files");
        return NULL;
    }
    if (!has_flag && !job->target.binary.compiler && !job->plan->runs_ghc) {
        note_missing(job, "the program is not GHC; measure the compiler itself, or have the "
                          "command give it " TIMINGS_FLAG " and pass its stdout on");
        return NULL;
    }
    struct ghc_timings *timings = pass_add_collector(pass, type, job);
    timings->filter.keeps_lines = has_flag;
    timings->filter.keeps_headings = has_flag || asks_for_headings(job);
    pass->timings = &timings->filter;
    /* The flag comes first, since the arguments may end inside +RTS. */
    if (!has_flag)
        strvec_insert(&pass->launch.arguments, 1, (char *[]){TIMINGS_FLAG, NULL});
    job_add_context(job, KEY_GHC_TIMINGS, TIMINGS_FLAG);
    return NULL;
}

const struct collector_type ghc_timings_collector = {
    .size = sizeof(struct ghc_timings),
    .setup = setup,
    .before_run = before_run,
    .record = record,
    .destroy = destroy,
};
