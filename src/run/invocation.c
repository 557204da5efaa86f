#include "ghc-perf/run/invocation.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/counters/event.h"
#include "ghc-perf/ghc/build/source.h"

/* Returns the base name of the first word that is neither an operator nor an assignment. */
static char *name_of_shell_command(const char *command)
{
    AUTO_STRVEC(words);
    char special;
    failed(words_split(command, &words, &special));
    for (size_t i = 0; i < words.count; i++) {
        char *word = words.items[i];
        word[strcspn(word, ";|&<>")] = '\0';
        if (*path_base(word) && !strchr(word, '='))
            return xstrdup(path_base(word));
    }
    return xstrdup("shell");
}

static char *choose_name(const struct invocation *invocation, const struct plan *plan)
{
    if (plan->name)
        return xstrdup(plan->name);
    if (plan->shell)
        return name_of_shell_command(invocation->text);
    return xstrdup(program_name_of(invocation->words.items[0]));
}

/* A missing program is no error if --prepare may create it. The runner then looks for it again. */
static struct error *find_program(struct invocation *invocation, const struct plan *plan)
{
    const char *program = invocation->words.items[0];
    if (source_kind_of(NULL, program) != SOURCE_NONE) {
        invocation->path = xstrdup(program);
        return NULL;
    }
    struct error *missing = path_find_program(program, &invocation->path);
    bool is_whole_command = strchr(program, ' ') && !strchr(program, '/');
    if (missing && !plan->prepare && !is_whole_command && is_haskell_file_name(program)) {
        error_destroy(missing);
        if (path_exists(program))
            return error_new("%s has a run bit; run it as ./%s, or have it built after chmod -x",
                             program, program);
        return error_new("there is no file %s", program);
    }
    if (!missing || !plan->prepare || is_whole_command)
        return missing;
    error_destroy(missing);
    invocation->path = xstrdup(program);
    return NULL;
}

/*
 * Adds a hint to the ERROR about a missing PROGRAM, if that looks like an event. Without a "--",
 * "-e cycles instructions ./P" makes "instructions" the program.
 */
static struct error *hint_at_events(struct error *error, const struct plan *plan,
                                    const char *program)
{
    if (!plan->events.count || strchr(program, '/') || path_exists(program))
        return error;
    AUTO(event_deinit) struct event event;
    struct error *as_event = event_init(&event, program);
    if (!as_event)
        error = error_hint(error, "separate events with commas, or end them with --");
    else if (error_is(as_event, ERROR_MISSPELT_EVENT))
        error = error_hint(error, "if it is meant for -e: %s", as_event->message);
    error_destroy(as_event);
    return error;
}

static struct error *init_cabal_target(struct invocation *invocation, const struct plan *plan,
                                       char **arguments)
{
    if (plan->cabal.count > 1)
        return error_new("give --cabal once; to compare several targets, use 'ghc-perf ab'");
    AUTO_FREE char *quoted = arguments[0] ? words_quote(arguments) : NULL;
    AUTO_STRVEC(commands);
    TRY(plan_commands(plan, (char *[]){quoted, NULL}, &commands));
    return invocation_init_text(invocation, plan, commands.items[0], NULL);
}

struct error *invocation_init_words(struct invocation *invocation, const struct plan *plan,
                                    char **words)
{
    *invocation = (struct invocation){0};
    if (plan->cabal.count)
        return init_cabal_target(invocation, plan, words);
    strvec_extend(&invocation->words, words);
    if (plan->shell) {
        AUTO_FREE char *text = strvec_join(&invocation->words, " ");
        invocation_deinit(invocation);
        return invocation_init_text(invocation, plan, text, NULL);
    }
    invocation->text = words_quote(words);
    invocation->name = choose_name(invocation, plan);
    struct error *error = find_program(invocation, plan);
    if (!error)
        return NULL;
    invocation_deinit(invocation);
    if (strchr(words[0], ' '))
        return error_hint(error,
                          "give the program and its arguments as separate words, or add --shell");
    return hint_at_events(error, plan, words[0]);
}

struct error *invocation_init_text(struct invocation *invocation, const struct plan *plan,
                                   const char *text, const struct warner *warner)
{
    *invocation = (struct invocation){.text = xstrdup(text)};
    struct error *error = plan_words(plan, text, warner, &invocation->words);
    if (!error)
        error = find_program(invocation, plan);
    if (error) {
        invocation_deinit(invocation);
        return error;
    }
    invocation->name = choose_name(invocation, plan);
    return NULL;
}

void invocation_deinit(struct invocation *invocation)
{
    strvec_deinit(&invocation->words);
    free(invocation->text);
    free(invocation->name);
    free(invocation->path);
    *invocation = (struct invocation){0};
}

struct runner_setup invocation_setup(const struct invocation *invocation, struct runner_setup setup)
{
    setup.name = invocation->name;
    setup.words = invocation->words.items;
    setup.command = invocation->text;
    return setup;
}
