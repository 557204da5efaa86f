/*
 * Finds the smallest set of GHC's optimisation flags that makes a program cheaper, the modules that
 * need them, and what they change in the Core. docs/tune-ghc.md gives the method.
 */
#pragma once

#include "ghc-perf/analysis/tune/experiment.h"

/* What the flags may save. The first two hardly vary, so one run of a build tells them. */
enum cost { COST_ALLOCATION, COST_LIVE_DATA, COST_TIME, COSTS };

/* Returns the metric that measures COST. */
const char *cost_metric(enum cost cost);

struct compiler_request {
    struct runner_setup setup; /* That of the command. Its first word is what is built. */
    const char *command;       /* The value of --build, or NULL. */
    double build_timeout;      /* In seconds. With 0 it follows from the time of the first build. */
    unsigned most_builds;      /* Bisection stops once this many have been made. */
    const char *core_folder;   /* Where the Core is kept. NULL stands for the user's cache. */
    const struct warner *narrator; /* It is told of each build. It may be NULL. */
    /* Adds a profile of allocation to the results of SETUP, whose runs take about SECONDS. */
    struct error *(*profile_allocation)(struct runner_setup setup, double seconds);
};

enum build_stage {
    STAGE_BASELINE,
    STAGE_SURVEY, /* The levels of optimisation, and the profiling ways. */
    STAGE_FLAGS,
    STAGE_MODULES,
    STAGE_CORE, /* These dump their Core, and name their code for a profile. */
};

struct tuned_build {
    enum build_stage stage;
    struct strvec flags;  /* Those that were added to the compiler's command. */
    struct strvec pragma; /* Those that were added to the FILES, as an OPTIONS_GHC pragma. */
    struct strvec files;
    char *failure;       /* Why it could not be built, run or trusted; or NULL. */
    double costs[COSTS]; /* From its first runs. A cost that was not measured is NaN. */
    double time_change;  /* From its latest interleaved runs with the baseline; or NaN. */

    /* These serve only during the search. */
    char *folder, *program;
    struct variant variant;
};

/* A set of flags that saved something, and was then refused. */
struct refusal {
    struct strvec flags;
    char *reason;
};

struct tuned_module {
    char *name, *file;
};

/* A function whose Core the flags change. */
struct core_change {
    char *module, *function;
    double share; /* The part of the baseline's allocation that had it on the stack; or NaN. */
    char *diff;   /* The hunks of a unified diff, from the baseline to the cure. */
    /* The first changed line of the diff, from 0, that uses another of the user's functions. */
    size_t key_line;
};

/* What became of the attempt to give the flags as a pragma. */
enum pragma_outcome { PRAGMA_UNTRIED, PRAGMA_WORKS, PRAGMA_FAILS };

struct compiler_tuning {
    const char *name;
    ARRAY(struct tuned_build *) builds; /* In the order in which they were made. */
    const struct tuned_build *baseline;
    ARRAY(struct refusal) refusals;
    bool is_cut_short;      /* Bisection ran out of builds, so a smaller set may do. */
    bool is_output_unknown; /* The baseline's own output varies, so no build's was checked. */
    bool is_output_empty;   /* The baseline prints nothing, so equal outputs prove nothing. */
    bool has_tried_time;    /* Builds were compared by their times too. */
    double unseen_saving;   /* The part of the time that a build may save, hidden by noise; or 0. */
    bool may_ignore_flags;  /* The lowest and the highest level allocate the very same. */
    /* The modules whose own pragma overrules our flags. Every build repeats them after that. */
    struct strvec files_with_level;

    struct strvec flags; /* The cure. If it is empty, so is all that follows. */
    enum cost cost;      /* What the cure was chosen for. */
    /* The cure against the baseline, in fresh interleaved runs. */
    struct judgement judgements[COSTS];
    bool is_judged[COSTS];
    struct judgement memory; /* The peak of resident memory. It has no runs if it is not known. */

    enum pragma_outcome pragma;
    ARRAY(struct tuned_module) modules; /* Those that need the pragma. */
    size_t module_count;                /* How many the program has. */

    char *top_allocator; /* The user's function that allocated most in the baseline, or NULL. */
    double top_share;    /* Its part of the allocation, with that of the libraries that it calls. */
    /* A function that was often on the stack, but has no Core under its own name; or NULL. */
    char *merged_function;
    char *core_before, *core_after;         /* The folders that hold the dumps, or NULL. */
    ARRAY(struct core_change) core_changes; /* The one that allocates most comes first. */
    size_t changed_functions;               /* How many there are, with those that are left out. */
};

/* TUNING needs its deinit even after a failure. A signal to stop is a failure. */
MUST_USE struct error *compiler_tune(const struct compiler_request *request,
                                     struct compiler_tuning *tuning);
void compiler_tuning_deinit(struct compiler_tuning *tuning);

/* The change in the tuning's cost from the baseline to BUILD, as a fraction; or NaN. */
double tuned_build_change(const struct compiler_tuning *tuning, const struct tuned_build *build);
/* The change in the tuning's cost that its flags gave. It is 0 if there are none. */
double compiler_tuning_change(const struct compiler_tuning *tuning);
/* These two tell whether the cure surely takes notably more than the baseline does. */
bool compiler_tuning_costs_time(const struct compiler_tuning *tuning);
bool compiler_tuning_costs_memory(const struct compiler_tuning *tuning);
/* Like human_change, but a steep rise is "30 times more". The caller frees the text. */
char *tuned_change_text(double fraction);
/* The same for the interval of a change. */
char *tuned_interval_text(double low, double high);
/* Whether the label of BUILD leaves out some of its flags or files. */
bool tuned_build_label_is_partial(const struct tuned_build *build);
/* Returns a short name for BUILD, such as "-fno-cse and 2 more". The caller frees it. */
char *tuned_build_label(const struct tuned_build *build);
