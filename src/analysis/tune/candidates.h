/* The sets of RTS flags that `tune rts` tries, and all that their runs have in common. */
#pragma once

#include "analysis/tune/goal.h"
#include "ghc-perf/ghc/rts/gc_flags.h"

struct candidate {
    struct gc_choice choice;
    char *flags; /* The same as one text. */
    struct variant variant;
    /* The logarithm of its figure against the leader's in its last race. Lower is better. */
    double handicap;
    unsigned rounds; /* How many it ran in that race. */
};

typedef ARRAY(struct candidate *) candidate_list;

void candidate_list_deinit(candidate_list *list);
#define AUTO_CANDIDATES(name) AUTO(candidate_list_deinit) candidate_list name = {0}

struct candidates {
    struct experiment *experiment;
    struct gc_runtime runtime;
    struct goal goal;
    const struct warner *progress;
    candidate_list all;  /* It owns them. The first has no flags, and is called the base. */
    double memory_limit; /* For each new candidate, as is the timeout. */
    double timeout;
    run_figures steps;      /* How far each run's score was from that of the run before it. */
    double seconds_per_run; /* Our own work between the runs is included. */
    bool lacked_time;       /* The time did not allow some run that the search wanted. */
    bool discounts_queue;   /* The races leave out the time that a run waited for a CPU. */
    int runs_left;          /* How many more may be made. Warm-up runs do not count. */
};

void candidates_deinit(struct candidates *candidates);
/* Returns the candidate for CHOICE, which is new unless it has been asked for before. */
struct candidate *candidates_get(struct candidates *candidates, const struct gc_choice *choice);
/* Runs each of LIST once, in a random order. It fails only if the base does. */
MUST_USE struct error *candidates_run(struct candidates *candidates, const candidate_list *list);

/* Returns the error for a failure of BASE, the variant without flags; or NULL if it has none. */
MUST_USE struct error *error_of_base(const struct experiment *experiment,
                                     const struct variant *base);
/* Drops NEW if it printed something else than BASE, or ended in another way. */
void drop_if_output_differs(const struct variant *base, struct variant *new);
