/*
 * What the publish commands share, with each other and with convert. A submission is the results of
 * one commit, with the origin that says which commit and machine they are of.
 */
#pragma once

#include "cli/command.h"
#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/history/notes/lines.h"
#include "ghc-perf/publish/http.h"

/* Sets a const char * to a text of letters, digits and underscores. */
option_setter option_identifier;

/* Each of these tables fills a struct origin. */
extern const struct option_spec origin_options[], lnt_origin_options[], codespeed_origin_options[];

struct publish_options {
    struct origin origin;
    struct server server;
    struct note_scope scope;
    const char *secret_file;
    bool dry_run;
};

extern const struct option_spec publish_options[];
/* The release function of a command whose OPTIONS start with a struct origin. */
void origin_release(void *options);

/*
 * Sets up the server in OPTIONS. Its URL is the first operand, and its secret comes from
 * --secret-file or else from the environment VARIABLE. The caller frees *SECRET after its last
 * request.
 */
MUST_USE struct error *publish_prepare(struct publish_options *options, char **operands,
                                       const char *variable, char **secret);

/* IN_RANGE says that the results are of one commit of a range. */
typedef struct error *submission_handler(void *data, const struct side *side,
                                         const struct origin *origin, bool in_range);
/*
 * Calls HANDLE once for all the files among OPERANDS, or, if the one operand is a range, for each
 * of its measured commits, oldest first. FILES starts as zeroes. It keeps the files' results for
 * another call, since a pipe can be read only once.
 */
MUST_USE struct error *for_each_submission(const struct publish_options *options, char **operands,
                                           struct side *files, submission_handler *handle,
                                           void *data);
