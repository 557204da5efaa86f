#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/help.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/signals.h"

const struct command *const commands[] = {&run_command,
                                          &profile_command,
                                          &ab_command,
                                          &compare_command,
                                          &explain_command,
                                          &show_command,
                                          &convert_command,
                                          &events_command,
                                          &doctor_command,
                                          &suite_command,
                                          &history_add_command,
                                          &history_measure_command,
                                          &history_show_command,
                                          &history_check_command,
                                          &history_bisect_command,
                                          &history_watch_command,
                                          &history_sync_command,
                                          &dashboard_command,
                                          &publish_lnt_command,
                                          &publish_codespeed_command,
                                          &manual_command,
                                          NULL};

/* Takes the words that name a command off *WORDS. */
static const struct command *find_command(char ***words)
{
    AUTO_FREE char *pair =
        (*words)[0] && (*words)[1] ? xasprintf("%s %s", (*words)[0], (*words)[1]) : NULL;
    for (const struct command *const *command = commands; **words && *command; command++) {
        bool paired = strchr((*command)->name, ' ');
        if (paired ? pair && equal(pair, (*command)->name) : equal(**words, (*command)->name)) {
            *words += paired ? 2 : 1;
            return *command;
        }
    }
    return NULL;
}

/* For "history" without one of its commands. *FOUND says whether WORDS start with a family. */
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

/* A closed standard descriptor must not become one of our files. For the program it stays closed.
 */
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
    /* A reader that has seen enough, such as head, needs no telling. */
    if (!error_has_errno(error, EPIPE))
        console_error(error->message);
    error_destroy(error);
    return status > 128 ? status : STATUS_TROUBLE;
}
