#include "cli/publishing.h"

#include <ctype.h>
#include <errno.h>
#include <time.h>

#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/history.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/history/origin.h"

struct error *option_identifier(const struct option_spec *spec, const char *value, void *field)
{
    for (const char *at = value; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return error_new("'%s' may hold only letters, digits and _", value);
    return option_text(spec, value, field);
}

static struct error *set_date(const struct option_spec *spec, const char *value, void *field)
{
    struct tm parts;
    const char *rest = strptime(value, "%Y-%m-%d", &parts);
    rest = rest && (*rest == 'T' || *rest == ' ') ? strptime(rest + 1, "%H:%M:%S", &parts) : rest;
    return rest && !*rest
               ? option_text(spec, value, field)
               : error_new("'%s' is not a date such as 2026-01-31T12:00:00, with no zone", value);
}

#define FIELD(name) offsetof(struct origin, name)

const struct option_spec origin_options[] = {
    {"commit", 0, "REV", option_text, FIELD(commit),
     "the commit that the results are of (default HEAD)"},
    {"machine", 0, "NAME", option_text, FIELD(machine),
     "the machine's name there (default: the host of the results)"},
    {"metric", 'm', "GLOB", option_list, FIELD(metrics),
     "export these metrics, and not the headlines"},
    {"all", 0, NULL, option_flag, FIELD(all), "export every metric"},
    {0},
};

const struct option_spec lnt_origin_options[] = {
    {"suite", 0, "NAME", option_identifier, FIELD(suite),
     "LNT's suite, with a schema of ours (default: its stock nts)"},
    {"order", 0, "TEXT", option_text, FIELD(order),
     "LNT's order (default: the commit's count of ancestors, and its name)"},
    {0},
};

const struct option_spec codespeed_origin_options[] = {
    {"project", 0, "NAME", option_text, FIELD(project),
     "Codespeed's project (default: the repository's folder)"},
    {"branch", 0, "NAME", option_text, FIELD(branch),
     "its branch (default: the range's end, or the current one)"},
    {"executable", 0, "NAME", option_text, FIELD(executable), "its executable (default: the way)"},
    {"date", 0, "TIME", set_date, FIELD(date),
     "its date of the revision (default: the commit's, in UTC)"},
    {0},
};

#undef FIELD
#define FIELD(name) offsetof(struct publish_options, name)

const struct option_spec publish_options[] = {
    {"dry-run", 0, NULL, option_flag, FIELD(dry_run), "print what would be sent, and send nothing"},
    {"secret-file", 0, "FILE", option_text, FIELD(secret_file),
     "read the token, or USER:PASSWORD, from FILE"},
    {"ca-file", 0, "FILE", option_text, FIELD(server.ca_file), "trust this certificate authority"},
    {"timeout", 0, "SECONDS", option_seconds, FIELD(server.timeout),
     "give up on a request that takes longer (default 120)"},
    {0},
};

void origin_release(void *options)
{
    strvec_deinit(&((struct origin *)options)->metrics);
}

struct error *publish_prepare(struct publish_options *options, char **operands,
                              const char *variable, char **kept)
{
    AUTO_STRBUF(text);
    if (!operands[0] || !operands[1])
        return error_new("give the server's URL, then files of results or a range of commits");
    if (options->secret_file)
        TRY(error_at(error_first(file_read(options->secret_file, &text), text_decode(&text)),
                     "--secret-file"));
    else
        strbuf_puts(&text, getenv(variable) ? getenv(variable) : "");
    struct span secret = span_trim(strbuf_span(&text));
    options->server.secret = *kept = secret.length ? span_dup(secret) : NULL;
    if (secret.length ? strpbrk(*kept, "\r\n") != NULL : options->secret_file != NULL)
        return error_new("the secret must be one line");
    options->server.url = operands[0];
    options->server.warner = &console_warner;
    return server_check(&options->server);
}

static struct error *hand_over(struct origin origin, const struct side *side, bool of_many,
                               submission_handler *handle, void *data)
{
    AUTO_STRVEC(texts);
    TRY(origin_complete(&origin, &texts));
    warn_of_left_out_runs(side, &console_warner);
    return handle(data, side, &origin, of_many);
}

/* The branch that the range ends at, without any remote's name; or NULL. */
static char *branch_of_range(const struct repository *repository, const char *range)
{
    const char *tip = strstr(range, "..") + 2;
    AUTO_FREE char *ref = *tip && *tip != '-' ? GIT_VALUE(repository, "rev-parse", "--verify",
                                                          "--quiet", "--symbolic-full-name", tip)
                                              : NULL;
    struct span branch = span_of(ref ? ref : "");
    struct span remote;
    return span_eat(&branch, "refs/heads/") ||
                   (span_eat(&branch, "refs/remotes/") && span_split(&branch, "/", &remote))
               ? span_dup(branch)
               : NULL;
}

static struct error *for_each_commit(const struct publish_options *options, char **range,
                                     submission_handler *handle, void *data)
{
    AUTO_REPOSITORY(repository);
    AUTO_COMMITS(commits);
    AUTO_FREE enum commit_state *states = NULL;
    struct note_scope scope = note_scope_or_default(options->scope);
    struct origin origin = options->origin;
    size_t sent = 0, passed_over = 0;
    if (origin.commit || origin.order || origin.date)
        return error_new("--commit, --order and --date are for files, and not for a range");
    TRY(repository_open(&repository));
    TRY(commits_list(&commits, &repository, range, COMMITS_FIRST_PARENT, 0));
    TRY(records_survey(&repository, &commits, scope, &states));
    AUTO_FREE char *branch = branch_of_range(&repository, *range);
    origin.branch = origin.branch ? origin.branch : branch;
    origin.machine = origin.machine ? origin.machine : options->scope.env;
    origin.executable = origin.executable ? origin.executable : scope.way;
    for (size_t i = 0; i < commits.count; i++) {
        AUTO_STORED_RESULTS(stored);
        if (states[i] != COMMIT_MEASURED)
            continue;
        origin.commit = commits.items[i].id;
        TRY(stored_results_load(&stored, &repository, origin.commit, scope));
        struct error *error = hand_over(origin, &stored.side, true, handle, data);
        bool empty = error_is(error, ERROR_NOTHING_TO_EXPORT);
        if (!empty)
            TRY(error_at(error, "commit %.*s", SHORT_ID, origin.commit));
        error_destroy(error);
        passed_over += empty;
        sent += !empty;
    }
    if (sent && passed_over)
        console_say("passed over %zu commit%s with nothing to send", passed_over,
                    plural(passed_over));
    if (sent)
        return NULL;
    return passed_over ? error_new("no commit of %s has such a figure; choose metrics with "
                                   "--metric or --all, and for LNT a --suite that takes them",
                                   *range)
                       : error_new("no commit of %s has results in environment '%s', way '%s'",
                                   *range, scope.env, scope.way);
}

struct error *for_each_submission(const struct publish_options *options, char **sources,
                                  struct side *files, submission_handler *handle, void *data)
{
    struct origin origin = options->origin;
    if (!sources[1] && is_commit_range(*sources))
        return for_each_commit(options, sources, handle, data);
    for (bool loaded = files->name != NULL; *sources && !loaded; sources++)
        TRY(side_load(files, *sources));
    origin.machine = origin.machine ? origin.machine : options->scope.env;
    origin.executable = origin.executable ? origin.executable : options->scope.way;
    return hand_over(origin, files, false, handle, data);
}
