#include <fcntl.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/cli/arguments.h"
#include "ghc-perf/cli/console.h"
#include "ghc-perf/cli/help.h"

const struct command *const commands[] = {
    &run_command,  &profile_command, &ab_command,     &compare_command, &explain_command,
    &show_command, &convert_command, &events_command, &doctor_command,  NULL};

static const struct command *find_command(const char *word)
{
    for (const struct command *const *command = commands; word && *command; command++)
        if (equal(word, (*command)->name))
            return *command;
    return NULL;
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
    const struct command *named = find_command(words[0]);
    const struct command *command = named ? named : commands[0];
    AUTO_FREE void *options = xcalloc(1, command->options_size);
    struct arguments arguments = {0};
    struct error *error = arguments_parse(command, words + (named != NULL), options, &arguments);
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
    struct error *error = dispatch(argv + (argc > 0), &status);
    if (!error)
        return status;
    console_error(error->message);
    error_destroy(error);
    return status > 128 ? status : STATUS_TROUBLE;
}
