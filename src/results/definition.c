#include "ghc-perf/results/definition.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context.h"

void definition_of_batch(struct definition *definition, const struct batch *batch)
{
    *definition = (struct definition){
        .command = batch_context(batch, KEY_COMMAND),
        .variables = batch_context(batch, KEY_VARIABLES),
        .input = batch_context(batch, KEY_STDIN),
        .preparation = batch_context(batch, KEY_PREPARE),
        .directory = batch_context(batch, KEY_DIRECTORY),
    };
    if (!definition->directory && batch_context(batch, KEY_SUITE_ROLE))
        definition->directory = "";
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (row->key == KEY_PARAMETER)
            strvec_adopt(&definition->parameters, xasprintf("%s=%s", row->name, row->value));
    }
}

void definition_deinit(struct definition *definition)
{
    strvec_deinit(&definition->parameters);
}

static char *sorted_parameters(const struct definition *definition)
{
    AUTO_STRVEC(sorted);
    strvec_extend(&sorted, definition->parameters.items);
    strvec_sort(&sorted);
    return strvec_join(&sorted, " ");
}

/* The part of a command that must agree, quoted in one way. */
static char *comparable_command(const char *command, enum likeness likeness)
{
    AUTO_STRVEC(words);
    char special;
    if (failed(words_split(command, &words, &special)) || !words.count)
        return xstrdup(command);
    const char *program = words.items[0];
    bool is_assignment = strchr(program, '=') != NULL; /* under a shell, as in N=5 ./program */
    if (!is_assignment)
        program = likeness == ALIKE_IN_PROGRAM ? path_base(program) : "";
    AUTO_FREE char *arguments = words_quote(words.items + 1);
    return xasprintf("%s %s", program, arguments);
}

static bool commands_differ(const char *from, const char *to, enum likeness likeness)
{
    AUTO_FREE char *before = comparable_command(from, likeness);
    AUTO_FREE char *after = comparable_command(to, likeness);
    return !equal(before, after);
}

static char *describe_change(const char *what, const char *from, const char *to)
{
    return xasprintf("its %s changed from '%s' to '%s'", what, or_empty(from), or_empty(to));
}

char *definition_change(const struct definition *from, const struct definition *to,
                        enum likeness likeness)
{
    /* Other tools' files and plain perf notes say nothing of how they were measured. */
    if ((!from->command && !from->parameters.count) || (!to->command && !to->parameters.count))
        return NULL;
    AUTO_FREE char *before = sorted_parameters(from);
    AUTO_FREE char *after = sorted_parameters(to);
    if (!equal(before, after))
        return describe_change("parameters", before, after);
    if (likeness == ALIKE_IN_PARAMETERS || !from->command || !to->command)
        return NULL;
    if (commands_differ(from->command, to->command, likeness))
        return describe_change("command", from->command, to->command);
    if (!equal_or_null(from->variables, to->variables))
        return describe_change("variables", from->variables, to->variables);
    if (from->input && to->input && !equal(from->input, to->input))
        return describe_change("input", from->input, to->input);
    if (!equal_or_null(from->preparation, to->preparation))
        return describe_change("preparation", from->preparation, to->preparation);
    if (from->directory && to->directory && !equal(from->directory, to->directory))
        return describe_change("directory", from->directory, to->directory);
    return NULL;
}
