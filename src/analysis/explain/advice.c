#include "analysis/explain/advice.h"

#include <math.h>

#include "analysis/tune/advice.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/results/context.h"

/* A run of fewer seconds than this may end before its first sample. */
#define BRIEFEST_AT_DEFAULT_RATE 0.02

/* Returns false if the program was given an input that is gone, as that from a pipe is. */
static bool add_measured_command(struct strvec *line, const struct runner_setup *setup)
{
    char *const for_shell[] = {(char *)setup->command, NULL};
    advice_add_program(line, setup, setup->plan->shell ? for_shell : setup->words,
                       setup->plan->rts_flags);
    return setup->input->kind != INPUT_SPOOLED;
}

/* A file records the command, but not in a form that gives its input or its other settings back. */
static bool add_recorded_command(struct strvec *line, const struct pool *pool)
{
    static const enum context_key settings[] = {
        KEY_SHELL,           KEY_PREPARE,     KEY_STDIN,     KEY_VARIABLES,
        KEY_DIRECTORY,       KEY_ATTACHED,    KEY_BUILT_BY,  KEY_COMPILED_WITH,
        KEY_IGNORED_FAILURE, KEY_SOURCE_FILE, KEY_RTS_FLAGS, KEY_SUITE_ROLE,
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (pool_context(pool, settings[i]))
            return false;
    AUTO_STRVEC(words);
    AUTO_FREE char *path = NULL;
    char special;
    if (failed(words_split(or_empty(pool_context(pool, KEY_COMMAND)), &words, &special)) ||
        !words.count || failed(path_find_program(words.items[0], &path)))
        return false;
    strvec_extend(line, words.items);
    return true;
}

static void advise(struct finding_draft *draft, char *const *subcommand, char *const *options)
{
    const struct evidence *side = draft->slow;
    AUTO_STRVEC(line);
    advice_start(&line, subcommand);
    strvec_extend(&line, options);
    bool is_known = side->setup ? add_measured_command(&line, side->setup)
                                : add_recorded_command(&line, side->pool);
    free(draft->command);
    draft->command = is_known ? words_quote(line.items) : NULL;
}

static bool has_runtime(const struct evidence *side)
{
    return pool_context(side->pool, KEY_RTS_WAY) != NULL;
}

/* explain takes the profiles that it advises. So if one is missing, this machine cannot take it. */
void draft_advise_heap(struct finding_draft *draft)
{
    const struct evidence *side = draft->slow;
    if (side->heap_batch || (!side->setup && has_runtime(side)))
        advise(draft, (char *[]){"heap", NULL}, NULL);
}

/* One run of a short program gives a few samples, and on a busy machine it may give none. */
static void ask_for_enough_samples(struct strvec *options, const struct evidence *side,
                                   enum profile_kind kind)
{
    const struct figures *timed = &side->figures;
    if (isnan(timed->wall))
        return;
    unsigned runs = runs_for_a_profile((struct run_times){.cpu = timed->cpu, .wall = timed->wall});
    /* Our own profile has fewer runs than that if its --prepare is slow. */
    if (side->setup && side->profiles[kind].pool)
        runs = (unsigned)pool_runs(side->profiles[kind].pool);
    if (runs > 1)
        strvec_adopt(options, xasprintf("--repeat=%u", runs));
    if (timed->wall < BRIEFEST_AT_DEFAULT_RATE && kind != PROFILE_OF_ALLOCATION)
        strvec_add(options, "--frequency=2000");
}

void draft_advise_profile(struct finding_draft *draft, enum profile_kind kind, char *const *options)
{
    static char *const subcommands[PROFILE_KINDS][3] = {
        [PROFILE_OF_CPU] = {"profile"},
        [PROFILE_OF_ALLOCATION] = {"profile", "--on=allocation"},
        [PROFILE_OF_WALL] = {"profile", "--on=wall"},
    };
    const struct evidence *side = draft->slow;
    const struct pool_profile *taken = &side->profiles[kind];
    char *const with_callers[] = {"profile", "--haskell-stacks", NULL};
    AUTO_STRVEC(all_options);
    strvec_extend(&all_options, options);
    ask_for_enough_samples(&all_options, side, kind);
    if (kind == PROFILE_OF_CPU && evidence_has_callers(side))
        advise(draft, with_callers, all_options.items);
    else if (taken->pool || (!side->setup && kind == PROFILE_OF_CPU))
        advise(draft, subcommands[kind], all_options.items);
}

void draft_advise_on_runtime(struct finding_draft *draft, char *const *subcommand)
{
    if (draft->slow->setup && draft->slow->takes_rts_flags)
        advise(draft, subcommand, NULL);
}

void draft_advise_on_source(struct finding_draft *draft, char *const *subcommand)
{
    const struct runner_setup *setup = draft->slow->setup;
    if (setup && source_kind_of(NULL, setup->words[0]) == SOURCE_FILE)
        advise(draft, subcommand, NULL);
}
