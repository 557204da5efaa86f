/* Completions for bash, zsh and fish. Each script works out which command is being typed, and
 * offers its options and their choices. */
#include <ctype.h>

#include "cli/command.h"
#include "cli/manual.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strvec.h"

/* "a|b|FILE" gives "a b". Any other text, such as a whole usage line, gives nothing. */
static void add_choices(struct strbuf *out, const char *text)
{
    struct span rest = span_of(text && strchr(text, '|') && !strchr(text, ' ') ? text : "");
    for (struct span choice; span_split(&rest, "|", &choice);)
        if (choice.length && islower((unsigned char)*choice.data))
            strbuf_printf(out, "%.*s ", SPAN_ARG(choice));
}

static void add_command_cases(struct strbuf *out, const struct command *command,
                              const char *pattern)
{
    AUTO_STRBUF(names);
    for (struct option_walk walk = {.group = command->groups}; option_walk_next(&walk);) {
        const struct option_spec *spec = walk.spec;
        AUTO_STRBUF(choices);
        AUTO_FREE char *metavar = option_metavar(spec);
        add_choices(&choices, metavar);
        strbuf_printf(&names, "--%s ", spec->name);
        if (choices.length)
            strbuf_printf(out, "    %s':--%s:'*) echo %s;;\n", pattern, spec->name, choices.data);
    }
    strbuf_printf(out, "    %s:-*) echo %s--help --version ;;\n", pattern, strbuf_text(&names));
    AUTO_STRBUF(operands);
    add_choices(&operands, command->usage);
    if (operands.length)
        strbuf_printf(out, "    %s) echo %s;;\n", pattern, operands.data);
}

/* The first words of the commands, or the second words of FAMILY's. */
static char *words_of(const char *family)
{
    AUTO_STRVEC(words);
    for (const struct command *const *command = commands; *command; command++) {
        struct span second = span_of((*command)->name);
        struct span first = second;
        span_split(&second, " ", &first);
        if (family && !(second.data && span_is(first, family)))
            continue;
        AUTO_FREE char *word = span_dup(family ? second : first);
        if (!strvec_contains(&words, word))
            strvec_add(&words, word);
    }
    return strvec_join(&words, " ");
}

/* Writes the shell function that bash and zsh share. It is given the words so far, the last of
 * them, and the word being typed, and prints the words that fit. */
static void add_lookup(struct strbuf *out)
{
    AUTO_FREE char *firsts = words_of(NULL);
    strbuf_puts(out, "_ghc_perf_words() {\n    case \"$1 :$2:$3\" in\n");
    for (const struct command *const *command = commands + 1; *command; command++) {
        AUTO_FREE char *pattern = xasprintf("'%s '*", (*command)->name);
        AUTO_FREE char *family = xstrndup((*command)->name, strcspn((*command)->name, " "));
        AUTO_FREE char *members = words_of(family);
        add_command_cases(out, *command, pattern);
        if (*members && !starts_with(command[-1]->name, family))
            strbuf_printf(out, "    '%s :'*) echo %s ;;\n", family, members);
    }
    add_command_cases(out, commands[0], "*");
    strbuf_printf(out, "    ' :'*) echo %s ;;\n    esac\n}\n", firsts);
}

void manual_write_bash(struct strbuf *out)
{
    add_lookup(out);
    strbuf_puts(
        out,
        "_ghc_perf() {\n    local IFS=' '\n    local words=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\"\n"
        "    mapfile -t COMPREPLY < <(compgen -W \"$(_ghc_perf_words \"$words\" \"$3\" \"$2\")\" "
        "-- \"$2\")\n}\n"
        "complete -o default -F _ghc_perf ghc-perf\n");
}

void manual_write_zsh(struct strbuf *out)
{
    strbuf_puts(out, "#compdef ghc-perf\n");
    add_lookup(out);
    strbuf_puts(out, "compadd -- $(_ghc_perf_words \"${words[2,CURRENT-1]}\" "
                     "\"${words[CURRENT-1]}\" \"$PREFIX\") || _files\n");
}

static void add_fish_option(struct strbuf *out, const char *condition,
                            const struct option_spec *spec)
{
    strbuf_printf(out, "complete -c ghc-perf -n '%s' -l %s", condition, spec->name);
    if (spec->letter)
        strbuf_printf(out, " -s %c", spec->letter);
    AUTO_FREE char *metavar = option_metavar(spec);
    if (metavar && *metavar != '[') {
        /* With -r fish offers files beside the choices, and with -x it does not. */
        bool only_choices = strchr(metavar, '|') && !strstr(metavar, "FILE");
        strbuf_printf(out, " %s -a '", only_choices ? "-x" : "-r");
        add_choices(out, metavar);
        strbuf_putc(out, '\'');
    }
    strbuf_puts(out, " -d '");
    for (const char *at = spec->help; *at; at++)
        strbuf_printf(out, *at == '\'' || *at == '\\' ? "\\%c" : "%c", *at);
    strbuf_puts(out, "'\n");
}

void manual_write_fish(struct strbuf *out)
{
    AUTO_FREE char *firsts = words_of(NULL);
    AUTO_FREE char *by_default =
        xasprintf("not contains -- (commandline -opc)[2] \"\" %s", strchr(firsts, ' ') + 1);
    strbuf_puts(out, "function __ghc_perf_is\n    string match -q -- \"$argv *\" (string join ' ' "
                     "-- (commandline -opc)[2..] '')\nend\n");
    strbuf_printf(out, "complete -c ghc-perf -n '__fish_is_nth_token 1' -a '%s'\n", firsts);
    for (const struct command *const *command = commands; *command; command++) {
        const char *space = strchr((*command)->name, ' ');
        AUTO_FREE char *condition = xasprintf("__ghc_perf_is %s", (*command)->name);
        if (space)
            strbuf_printf(out,
                          "complete -c ghc-perf -n '__ghc_perf_is %.*s; and __fish_is_nth_token 2' "
                          "-f -a %s\n",
                          (int)(space - (*command)->name), (*command)->name, space + 1);
        AUTO_STRBUF(operands);
        add_choices(&operands, (*command)->usage);
        if (operands.length)
            strbuf_printf(out, "complete -c ghc-perf -n '%s' -f -a '%s'\n", condition,
                          operands.data);
        for (struct option_walk walk = {.group = (*command)->groups}; option_walk_next(&walk);)
            add_fish_option(out, command == commands ? by_default : condition, walk.spec);
    }
}
