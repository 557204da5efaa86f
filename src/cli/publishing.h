/* What the publish commands share, with each other and with convert. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/publish/http.h"

option_setter option_identifier; /* const char *, of letters, digits and _ */

/* Each fills a struct origin. */
extern const struct option_spec origin_options[], lnt_origin_options[], codespeed_origin_options[];

struct publish_options {
    struct origin origin;
    struct server server;
    struct note_scope scope;
    const char *secret_file;
    bool dry_run;
};

extern const struct option_spec publish_options[];
/* For struct command; OPTIONS starts with a struct origin. */
void origin_release(void *options);

/* Takes the URL from OPERANDS, and the secret, which *KEPT then owns, from its file or VARIABLE. */
MUST_USE struct error *publish_prepare(struct publish_options *options, char **operands,
                                       const char *variable, char **kept);

/* OF_MANY says that the results are of one commit of a range. */
typedef struct error *submission_handler(void *data, const struct side *side,
                                         const struct origin *origin, bool of_many);
/* Hands over the results of FILE..., or those of each measured commit of a RANGE, oldest first.
 * FILES starts as zeroes and keeps them for another call, as a pipe can be read only once. */
MUST_USE struct error *for_each_submission(const struct publish_options *options, char **sources,
                                           struct side *files, submission_handler *handle,
                                           void *data);
