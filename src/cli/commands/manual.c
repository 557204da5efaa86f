/* ghc-perf manual: the man page and the shells' completions, made from the tables behind --help. */
#include "cli/manual.h"

#include "cli/command.h"
#include "cli/console.h"

static const struct {
    const char *name;
    void (*write)(struct strbuf *out);
} forms[] = {{"man", manual_write_man},
             {"bash", manual_write_bash},
             {"zsh", manual_write_zsh},
             {"fish", manual_write_fish}};

static struct error *manual(void *options, char **operands, int *status)
{
    AUTO_STRBUF(out);
    for (size_t i = 0; operands[0] && !operands[1] && i < COUNT_OF(forms); i++)
        if (equal(operands[0], forms[i].name))
            forms[i].write(&out);
    return out.length ? console_print(&out) : error_new("give one of man, bash, zsh and fish");
}

const struct command manual_command = {
    .name = "manual",
    .usage = "man|bash|zsh|fish",
    .purpose = "print the man page, or a shell's completions",
    .details =
        "Print the man page, or the completions for a shell. 'make install' installs all four. To"
        " try the completions without installing them: source <(ghc-perf manual bash)",
    .groups = (const struct option_group[]){{0}},
    .options_size = 1,
    .run = manual,
};
