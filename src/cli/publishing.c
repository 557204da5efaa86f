#include "cli/publishing.h"

#include <ctype.h>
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
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, "%H:%M:%S", &parts);
    if (!rest || *rest)
        return error_new("'%s' is not a date such as 2026-01-31T12:00:00, with no zone", value);
    return option_text(spec, value, field);
}

#define FIELD(name) offsetof(struct origin, name)

const struct option_spec origin_options[] = {
    {"commit", 0, "REV", option_text, FIELD(commit),
     "the commit that the results are of (default HEAD)"},
    {"machine", 0, "NAME", option_text, FIELD(machine),
     "the machine's name on the server (default: the host of the results)"},
    {"metric", 'm', "GLOB", option_list, FIELD(metrics),
     "export these metrics, and not the headlines"},
    {"all", 0, NULL, option_flag, FIELD(all), "export every metric"},
    {0},
};

const struct option_spec lnt_origin_options[] = {
    {"suite", 0, "NAME", option_identifier, FIELD(suite),
     "the LNT test suite to send to (default: LNT's own nts)"},
    {"order", 0, "TEXT", option_text, FIELD(order),
     "the text by which LNT sorts runs (default: the commit's count of ancestors, and its ID)"},
    {0},
};

const struct option_spec codespeed_origin_options[] = {
    {"project", 0, "NAME", option_text, FIELD(project),
     "Codespeed's project (default: the repository's folder)"},
    {"branch", 0, "NAME", option_text, FIELD(branch),
     "Codespeed's branch (default: the range's end, or the current one)"},
    {"executable", 0, "NAME", option_text, FIELD(executable),
     "Codespeed's executable (default: the way)"},
    {"date", 0, "TIME", set_date, FIELD(date),
     "Codespeed's date of the revision (default: the commit's, in UTC)"},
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

/* *SECRET is left alone if there is none. */
static struct error *read_secret(const char *file, const char *variable, char **secret)
{
    AUTO_STRBUF(text);
    const char *value = getenv(variable);
    if (file) {
        TRY(error_at(file_read(file, &text), "--secret-file"));
        TRY(error_at(text_decode(&text), "--secret-file"));
    } else if (value) {
        strbuf_puts(&text, value);
    }
    struct span line = span_trim(strbuf_span(&text));
    if (!line.length && !file)
        return NULL;
    if (!line.length || span_find(line, "\r") || span_find(line, "\n"))
        return error_new("the secret must be one line");
    *secret = span_dup(line);
    return NULL;
}

struct error *publish_prepare(struct publish_options *options, char **operands,
                              const char *variable, char **secret)
{
    if (!operands[0] || !operands[1])
        return error_new("give the server's URL, then files of results or a range of commits");
    TRY(read_secret(options->secret_file, variable, secret));
    options->server.secret = *secret;
    options->server.url = operands[0];
    options->server.warner = &console_warner;
    return server_check(&options->server);
}

static struct error *handle_submission(struct origin origin, const struct side *side, bool in_range,
                                       submission_handler *handle, void *data)
{
    AUTO_STRVEC(texts);
    TRY(origin_complete(&origin, &texts));
    warn_of_left_out_runs(side, &console_warner);
    return handle(data, side, &origin, in_range);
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
    if (!origin.branch)
        origin.branch = branch;
    if (!origin.machine)
        origin.machine = options->scope.env;
    if (!origin.executable)
        origin.executable = scope.way;
    for (size_t i = 0; i < commits.count; i++) {
        AUTO_STORED_RESULTS(stored);
        if (states[i] != COMMIT_MEASURED)
            continue;
        origin.commit = commits.items[i].id;
        TRY(stored_results_load(&stored, &repository, origin.commit, scope));
        struct error *error = handle_submission(origin, &stored.side, true, handle, data);
        if (error_is(error, ERROR_NOTHING_TO_EXPORT)) {
            error_destroy(error);
            passed_over++;
            continue;
        }
        TRY(error_at(error, "commit %.*s", SHORT_ID, origin.commit));
        sent++;
    }
    if (sent && passed_over)
        console_say("passed over %zu commit%s with nothing to send", passed_over,
                    plural(passed_over));
    if (sent)
        return NULL;
    if (passed_over)
        return error_new(
            "no commit of %s has such a figure; choose metrics with --metric or --all, "
            "and for LNT a --suite that takes them",
            *range);
    return error_new("no commit of %s has results in environment '%s', way '%s'", *range, scope.env,
                     scope.way);
}

struct error *for_each_submission(const struct publish_options *options, char **operands,
                                  struct side *files, submission_handler *handle, void *data)
{
    struct origin origin = options->origin;
    if (!operands[1] && is_commit_range(*operands))
        return for_each_commit(options, operands, handle, data);
    bool is_loaded = files->name != NULL;
    for (size_t i = 0; !is_loaded && operands[i]; i++)
        TRY(side_load(files, operands[i]));
    if (!origin.machine)
        origin.machine = options->scope.env;
    if (!origin.executable)
        origin.executable = options->scope.way;
    return handle_submission(origin, files, false, handle, data);
}
