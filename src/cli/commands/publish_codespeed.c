/* ghc-perf publish codespeed: sends results to a Codespeed server. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/publishing.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/servers/codespeed.h"
#include "ghc-perf/publish/servers.h"

/* Adds to the array ALL. Every submission is checked in this way before any is sent. */
static struct error *gather(void *all, const struct side *side, const struct origin *origin,
                            bool in_range)
{
    json_auto_t *results = NULL;
    TRY(codespeed_results(side, origin, &results));
    json_array_extend(all, results);
    return NULL;
}

static struct error *publish(void *data, char **operands, int *status)
{
    struct publish_options *options = data;
    AUTO_FREE char *secret = NULL;
    json_auto_t *results = json_array();
    AUTO_STRBUF(out);
    TRY(publish_prepare(options, operands, "GHC_PERF_CODESPEED_AUTH", &secret));
    if (secret && !strchr(secret, ':'))
        return error_new("the secret for Codespeed must be USER:PASSWORD");
    AUTO(side_deinit) struct side files = {0};
    TRY(for_each_submission(options, operands + 1, &files, gather, results));
    if (options->dry_run) {
        json_render(&out, TAKE(results));
        return console_print(&out);
    }
    TRY(codespeed_submit(&options->server, results));
    console_say("%s accepted %zu result%s", options->server.url, json_array_size(results),
                plural(json_array_size(results)));
    return NULL;
}

#define FIELD(name) offsetof(struct publish_options, name)

const struct command publish_codespeed_command = {
    .name = "publish codespeed",
    .usage = "[OPTION...] URL FILE... | RANGE",
    .purpose = "send results to a Codespeed server",
    .details = "Send the mean and spread of each figure in the files, or in each measured commit "
               "of RANGE. USER:PASSWORD, if the server wants them, come from "
               "GHC_PERF_CODESPEED_AUTH or --secret-file.",
    .groups = (const struct option_group[]){{origin_options, FIELD(origin)},
                                            {codespeed_origin_options, FIELD(origin)},
                                            {note_scope_options, FIELD(scope)},
                                            {publish_options, 0},
                                            {0}},
    .options_size = sizeof(struct publish_options),
    .run = publish,
    .release = origin_release,
};
