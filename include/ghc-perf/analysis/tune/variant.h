/* One variant of an experiment's command: how it is run, and what its runs have given so far. */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/side.h"

/* All zeroes is the command as it is. The caller may set the first five fields, and owns them. */
struct variant {
    const char *program;   /* An executable that takes the place of the command's own, or NULL. */
    const char *rts_flags; /* They overrule those that the command has. It may be NULL. */
    double timeout;        /* It counts if it is shorter than the plan's. 0 is none. */
    double memory_limit;   /* The resident bytes above which a run is killed. 0 is none. */
    bool has_syncs;        /* It uses the concurrent collector. See variant_figures. */

    struct side side;   /* Every run of it so far. */
    char *failure;      /* Why it was dropped, or NULL. */
    char *complaint;    /* Under hides_stderr, what it said there as it failed; or NULL. */
    char *output;       /* A fingerprint of its first run's stdout: "" for none, NULL before it. */
    int status;         /* How that run ended, which under --ignore-failure need not be 0. */
    bool output_varies; /* Its runs did not all print the same. */
    bool status_varies;
    bool met_deadline;   /* The deadline ended its last measurement, which is no failure. */
    double queued_share; /* The part of its latest run that the main thread waited for a CPU. */
};

void variant_deinit(struct variant *variant);
/* Says why the variant was dropped, with its complaint. It is NULL if it was not. Free it. */
char *variant_failure_text(const struct variant *variant);

/* One value for each run that gave the figure, in their order. */
typedef ARRAY(double) run_figures;

void run_figures_deinit(run_figures *figures);
#define AUTO_FIGURES(name) AUTO(run_figures_deinit) run_figures name = {0}

/*
 * Adds the variant's values of METRIC. The concurrent collector's pauses to synchronise are in no
 * trace. So the longest pause of a variant that has those is no shorter than the longest of them,
 * and a run that does not report them gives no value.
 */
void variant_figures(const struct variant *variant, const char *metric, run_figures *figures);
/* It is NaN if there are none. */
double figures_median(const run_figures *figures);
/* The median of a metric that is no pause. */
double variant_median(const struct variant *variant, const char *metric);

/* The variant's runs that have METRIC, or NULL. */
const struct pool *variant_pool(const struct variant *variant, const char *metric);
/* Judges the change in METRIC. It returns false if either lacks that, or has been dropped. */
bool variants_judge(const struct variant *base, const struct variant *new, const char *metric,
                    struct judgement *judgement);

enum output_check {
    OUTPUT_SAME,
    OUTPUT_DIFFERS, /* Stdout does, or the exit status. */
    OUTPUT_UNKNOWN, /* The base's own runs differ, as when they print the time. */
};

enum output_check variants_check_output(const struct variant *base, const struct variant *new);

/* Whether a change in time or memory, as a fraction, is worth a warning beside a gain. */
static inline bool is_notable_cost(double change)
{
    return change > 0.1;
}
