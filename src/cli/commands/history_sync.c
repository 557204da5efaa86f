/* ghc-perf history sync: share the stored results through a remote. */
#include "cli/console.h"
#include "cli/history.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/history/notes/sync.h"

struct sync_options {
    bool no_push, quiet;
};

static struct error *run_history_sync(void *data, char **operands, int *status)
{
    const struct sync_options *options = data;
    AUTO_REPOSITORY(repository);
    if (operands[0] && operands[1])
        return error_new("give one remote");
    TRY(repository_open(&repository));
    const char *remote = operands[0] ? operands[0] : "origin";
    struct merge_counts moved;
    TRY(notes_sync(&repository, remote, !options->no_push, &moved));
    if (!options->quiet)
        console_say("%s: received changes to the results of %zu commit%s; %s those of %zu",
                    remote_title(remote), moved.received, plural(moved.received),
                    options->no_push ? "did not send" : "sent", moved.sent);
    return NULL;
}

static const struct option_spec own_options[] = {
    {"no-push", 0, NULL, option_flag, offsetof(struct sync_options, no_push),
     "only take the remote's results"},
    {"quiet", 'q', NULL, option_flag, offsetof(struct sync_options, quiet),
     "say only what went wrong"},
    {0},
};

const struct command history_sync_command = {
    .name = "history sync",
    .usage = "[OPTION...] [REMOTE]",
    .purpose = "share the stored results through a remote",
    .details = "Fetch the notes of REMOTE (default: origin), merge them with ours so that every "
               "sample counts once, and push the merged notes back.",
    .groups = (const struct option_group[]){{own_options, 0}, {0}},
    .options_size = sizeof(struct sync_options),
    .run = run_history_sync,
};
