#include "cli/help.h"

#include "cli/manual.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

/* The columns in which the description of a command, and that of an option, start. */
enum { PURPOSE_COLUMN = 21, OPTION_COLUMN = 26 };

static void add_entry(struct strbuf *out, const char *left, const char *text, size_t column)
{
    size_t width = strlen(left) + 2;
    strbuf_printf(out, "  %s", left);
    if (width + 2 > column) {
        strbuf_putc(out, '\n');
        width = 0;
    }
    strbuf_repeat(out, ' ', column - width);
    text_wrap(out, text, column, column);
}

static void add_option(struct strbuf *out, const struct option_spec *spec)
{
    AUTO_STRBUF(left);
    if (spec->letter)
        strbuf_printf(&left, "-%c, ", spec->letter);
    strbuf_printf(&left, "%s--%s", spec->letter ? "" : "    ", spec->name);
    AUTO_FREE char *metavar = option_metavar(spec);
    if (metavar && metavar[0] == '[')
        strbuf_printf(&left, "[=%s", metavar + 1);
    else if (metavar)
        strbuf_printf(&left, " %s", metavar);
    add_entry(out, left.data, spec->help, OPTION_COLUMN);
}

static void add_options(struct strbuf *out, const struct command *command)
{
    for (struct option_walk walk = {.group = command->groups}; option_walk_next(&walk);)
        add_option(out, walk.spec);
    add_entry(out, "-h, --help", "show this help", OPTION_COLUMN);
    add_entry(out, "    --version", "show the version", OPTION_COLUMN);
}

void help_for_command(struct strbuf *out, const struct command *command)
{
    strbuf_printf(out, "Usage: ghc-perf %s %s\n\n", command->name, command->usage);
    text_wrap(out, command->details, 0, 0);
    strbuf_puts(out, "\nOptions:\n");
    add_options(out, command);
}

void help_for_family(struct strbuf *out, const char *prefix)
{
    strbuf_printf(out, "Usage: ghc-perf %sCOMMAND [OPTION...] ...\n", prefix);
    strbuf_puts(out, "\nCommands (each has its own --help):\n");
    for (const struct command *const *command = commands; *command; command++)
        if (starts_with((*command)->name, prefix))
            add_entry(out, (*command)->name, (*command)->purpose, PURPOSE_COLUMN);
}

static void add_outline(struct strbuf *out)
{
    for (const struct outline_entry *at = command_outline; at->question || at->command; at++) {
        if (at->question)
            strbuf_printf(out, "\n%s\n", at->question);
        else
            add_entry(out, at->command->name, at->command->purpose, PURPOSE_COLUMN);
    }
}

void help_overview(struct strbuf *out)
{
    strbuf_printf(out, "Usage: ghc-perf [%s] %s\n       ghc-perf COMMAND [OPTION...] ...\n\n",
                  commands[0]->name, commands[0]->usage);
    text_wrap(out, MANUAL_INTRODUCTION " Each command has its own --help.", 0, 0);
    add_outline(out);
    strbuf_printf(out, "\nOptions of %s:\n", commands[0]->name);
    add_options(out, commands[0]);
    strbuf_putc(out, '\n');
    text_wrap(out, MANUAL_EXIT_STATUS, 0, 0);
}
