/* Finds the command that was asked for, runs it, and turns its outcome into an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/help.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/signals.h"

/* Takes the words that name a command off *WORDS. */
static const struct command *find_command(char ***words)
{
    const char *first = (*words)[0];
    if (!first)
        return NULL;
    const char *second = (*words)[1];
    AUTO_FREE char *both = second ? xasprintf("%s %s", first, second) : NULL;
    for (size_t i = 0; commands[i]; i++) {
        bool has_two_words = strchr(commands[i]->name, ' ');
        if (equal_or_null(commands[i]->name, has_two_words ? both : first)) {
            *words += has_two_words ? 2 : 1;
            return commands[i];
        }
    }
    return NULL;
}

/* Deals with a family's name, such as "history", that no member follows. *FOUND says whether WORDS
 * start with such a name. */
static struct error *explain_family(char **words, bool *found)
{
    AUTO_STRBUF(out);
    AUTO_STRBUF(members);
    AUTO_FREE char *prefix = xasprintf("%s ", *words ? *words : "");
    for (const struct command *const *command = commands; *command; command++)
        if (starts_with((*command)->name, prefix))
            strbuf_list(&members, ", ", (*command)->name + strlen(prefix));
    *found = members.length > 0;
    if (!*found)
        return NULL;
    if (!words[1] || !(equal(words[1], "--help") || equal(words[1], "-h")))
        return error_new("'%s' must be followed by one of: %s", *words, members.data);
    help_for_family(&out, prefix);
    return console_print(&out);
}

/* If a standard descriptor is closed, one of our files could get its number. The stand-in is
 * close-on-exec, so the measured program still finds it closed. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
            return;
}

static struct error *print_help(const struct command *named, bool version)
{
    AUTO_STRBUF(out);
    if (version)
        strbuf_puts(&out, PACKAGE_STRING "\n");
    else if (named)
        help_for_command(&out, named);
    else
        help_overview(&out);
    return console_print(&out);
}

static struct error *dispatch(char **words, int *status)
{
    const struct command *named = find_command(&words);
    bool family = false;
    if (!named)
        TRY(explain_family(words, &family));
    if (family)
        return NULL;
    const struct command *command = named ? named : commands[0];
    AUTO_FREE void *options = xcalloc(1, command->options_size);
    struct arguments arguments = {0};
    struct error *error = arguments_parse(command, words, options, &arguments);
    if (!error && (arguments.help || arguments.version))
        error = print_help(named, arguments.version);
    else if (!error)
        error = command->run(options,
                             arguments.operands.count ? arguments.operands.items : (char *[]){NULL},
                             status);
    if (command->release)
        command->release(options);
    strvec_deinit(&arguments.operands);
    return error;
}

int main(int argc, char **argv)
{
    int status = STATUS_DONE;
    fill_standard_descriptors();
    signals_survive_failed_writes();
    struct error *error = dispatch(argv + (argc > 0), &status);
    if (!error)
        return status;
    /* A closed pipe means that a reader such as head has seen enough, so nothing is said. */
    if (!error_has_errno(error, EPIPE))
        console_error(error->message);
    error_destroy(error);
    return status > 128 ? status : STATUS_TROUBLE;
}
