/* The man page, in roff. */
#include "cli/command.h"
#include "cli/manual.h"
#include "ghc-perf/base/memory.h"

static void add_roff(struct strbuf *out, const char *before, const char *text, const char *after)
{
    strbuf_printf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-')
            strbuf_puts(out, "\\-");
        else if (*text == '\\')
            strbuf_puts(out, "\\e");
        else if (*text == '\'')
            strbuf_puts(out, "\\(aq");
        else
            strbuf_putc(out, *text);
    }
    strbuf_puts(out, after);
}

static void add_option(struct strbuf *out, const struct option_spec *spec)
{
    strbuf_puts(out, ".TP\n");
    if (spec->letter)
        strbuf_printf(out, "\\fB\\-%c\\fR, ", spec->letter);
    add_roff(out, "\\fB\\-\\-", spec->name, "\\fR");
    AUTO_FREE char *metavar = option_metavar(spec);
    if (metavar && *metavar == '[')
        add_roff(out, "[=\\fI", metavar + 1, "\\fR");
    else if (metavar)
        add_roff(out, " \\fI", metavar, "\\fR");
    add_roff(out, "\n", spec->help, "\n");
}

static void add_description(struct strbuf *out)
{
    add_roff(out, ".SH DESCRIPTION\n", MANUAL_INTRODUCTION, "\n");
    for (const struct outline_entry *at = command_outline; at->question || at->command; at++) {
        if (at->question) {
            add_roff(out, ".SS ", at->question, "\n");
        } else {
            add_roff(out, ".TP 19\n\\fB", at->command->name, "\\fR\n");
            add_roff(out, "", at->command->purpose, "\n");
        }
    }
}

static void add_command(struct strbuf *out, const struct command *command)
{
    add_roff(out, ".SS ", command->name, "\n");
    add_roff(out, "\\fBghc\\-perf ", command->name, "\\fR ");
    add_roff(out, "", command->usage, "\n.PP\n");
    add_roff(out, "", command->details, "\n");
    for (struct option_walk walk = {.group = command->groups}; option_walk_next(&walk);)
        add_option(out, walk.spec);
}

void manual_write_man(struct strbuf *out)
{
    strbuf_puts(out, ".TH GHC\\-PERF 1 \"\" \"" PACKAGE_STRING
                     "\"\n.SH NAME\nghc\\-perf \\- measure, profile and compare Haskell "
                     "programs\n.SH SYNOPSIS\n");
    add_roff(out, "\\fBghc\\-perf\\fR [\\fB", commands[0]->name, "\\fR] ");
    add_roff(out, "", commands[0]->usage, "\n.br\n\\fBghc\\-perf\\fR COMMAND [OPTION...] ...\n");
    add_description(out);
    strbuf_puts(out, ".SH COMMANDS\nWithout a command, \\fBrun\\fR is meant. Each takes "
                     "\\fB\\-\\-help\\fR and \\fB\\-\\-version\\fR.\n");
    for (const struct command *const *command = commands; *command; command++)
        add_command(out, *command);
    add_roff(out, ".SH EXIT STATUS\n", MANUAL_EXIT_STATUS, "\n");
    strbuf_puts(out, ".SH ENVIRONMENT\n\\fBNO_COLOR\\fR turns colour off. \\fBTMPDIR\\fR is where "
                     "temporary files go. \\fBGHC_PERF_LNT_TOKEN\\fR and "
                     "\\fBGHC_PERF_CODESPEED_AUTH\\fR hold the secrets of \\fBpublish\\fR.\n");
    strbuf_puts(out, ".SH SEE ALSO\nThe manual by topic is in \\fIshare/doc/ghc\\-perf/docs\\fR "
                     "under the installation's prefix, such as \\fI/usr\\fR. "
                     "Start with \\fItutorial.md\\fR.\n");
}
