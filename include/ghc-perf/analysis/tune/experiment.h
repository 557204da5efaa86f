/*
 * An experiment measures variants of one command against each other. A variant has other RTS flags,
 * or is another build of the program. `tune` searches with experiments, and `explain` tries its
 * cures in one.
 *
 * The variants run interleaved. One that fails, hangs or cannot start is dropped, and the others go
 * on. What each one prints is kept, so that a variant which changes the output can be refused.
 */
#pragma once

#include <math.h>

#include "ghc-perf/analysis/tune/variant.h"
#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/run/schedule.h"

struct experiment {
    struct runner_setup setup; /* Its words, plan, base and extra are replaced for each variant. */
    struct plan plan;          /* A copy, whose timeout and gc_trace the caller may change. */
    struct launch base;
    struct strvec words; /* The program, which has been built if it was a source, and arguments. */
    struct scratch scratch;
    unsigned runs;        /* How many have been made, of all variants together. */
    struct target target; /* The program. Its name is NULL until it has been found. */
    char *adopted_flags;  /* The plan's RTS flags, if experiment_adopt_ghcrts changed them. */

    /* The caller may set the rest. */
    double deadline;   /* By clock_seconds, when a run is cut short and no more begin; or 0. */
    bool hides_stderr; /* The variants' stderr is not shown, but for their `complaint`. */
};

/*
 * SETUP is that of the command, with its input. Its results are not used. A source is built here,
 * once. The experiment borrows from SETUP, and must not be moved.
 */
MUST_USE struct error *experiment_init(struct experiment *experiment,
                                       const struct runner_setup *setup);
void experiment_deinit(struct experiment *experiment);

/* The time until the deadline. It is negative after that, and infinite if there is none. */
static inline double experiment_seconds_left(const struct experiment *experiment)
{
    return experiment->deadline > 0 ? experiment->deadline - clock_seconds() : INFINITY;
}

/*
 * Starts the program with no arguments and with the one RTS FLAG, such as --info, and adds what it
 * prints to ANSWER. It fails if the program cannot be given flags.
 */
MUST_USE struct error *experiment_ask_runtime(struct experiment *experiment, const char *flag,
                                              struct strbuf *answer);

/*
 * Returns those of the PLANNED flags, of GHCRTS and of the ARGUMENTS that the program obeys, in the
 * order in which it reads them. Each of the three may be NULL. The caller frees the text.
 */
char *experiment_given_flags(const struct experiment *experiment, const char *planned,
                             const char *ghcrts, char *const *arguments);
/* GHCRTS would overrule a variant's injected flags, so this moves its flags into the plan. */
void experiment_adopt_ghcrts(struct experiment *experiment);

/* Rounds are made until there are MOST, or until FEWEST are done and SECONDS have passed. */
struct rounds {
    unsigned fewest, most;
    double seconds;
};

/*
 * Adds rounds to those of the COUNT VARIANTS that have not been dropped. It ends early at a signal,
 * and at the deadline, which drops nothing. Runs are paired only between variants that have always
 * been measured together.
 */
MUST_USE struct error *experiment_measure(struct experiment *experiment,
                                          struct variant *const *variants, size_t count,
                                          struct rounds rounds);

/*
 * Flags between +RTS and -RTS overrule those of --rts-flags. So that FLAGS can overrule them in
 * turn, this moves them out of WORDS, and adds what is left to REST. It returns the value for
 * --rts-flags, which the caller frees. A program that ignores +RTS keeps its words.
 */
char *experiment_overrule(const struct experiment *experiment, char *const *words,
                          const char *flags, struct strvec *rest);
