/* ghc-perf publish lnt: sends results, and the schema that they need, to an LNT server. */
#include "cli/console.h"
#include "cli/history.h"
#include "cli/publishing.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/servers/lnt_report.h"
#include "ghc-perf/publish/servers.h"

struct lnt_options {
    struct publish_options publish;
    const char *database;
    unsigned merge; /* The place of its value among the choices, from 1; 0 if it is not given. */
    bool print_schema, install_schema;
};

struct sender {
    const struct lnt_options *options;
    struct lnt lnt;
    bool warned; /* The user has been told which figures the suite has no place for. */
};

static struct error *send_report(void *data, const struct side *side, const struct origin *origin,
                                 bool in_range)
{
    struct sender *sender = data;
    json_auto_t *report = NULL;
    AUTO_FREE char *url = NULL;
    AUTO_STRBUF(out);
    TRY(lnt_report(side, origin, sender->warned ? NULL : &console_warner, &report));
    sender->warned = true;
    if (sender->options->publish.dry_run) {
        json_render(&out, TAKE(report));
        return console_print(&out);
    }
    struct error *error = lnt_submit(&sender->lnt, report, &url);
    if (error_is(error, ERROR_ALREADY_PUBLISHED) && in_range) {
        console_say("the server has a run for %s already", origin->order);
        error_destroy(error);
        return NULL;
    }
    TRY(error);
    text_printable(&out, span_of(url));
    strbuf_putc(&out, '\n');
    return console_print(&out);
}

static struct error *gather_metrics(void *metrics, const struct side *side,
                                    const struct origin *origin, bool in_range)
{
    return lnt_add_schema_metrics(metrics, side, origin);
}

/* Whether a suite was defined by a file on the server. LNT keeps units only for such a suite. */
static bool is_from_file(json_t *metrics)
{
    for (size_t i = 0; i < json_array_size(metrics); i++)
        if (json_is_string(json_object_get(json_array_get(metrics, i), "unit")))
            return true;
    return false;
}

/*
 * Does --print-schema or --install-schema. LNT refuses a schema that drops anything, so ours adds
 * to the one that the server has.
 */
static struct error *handle_schema(const struct sender *sender, char **operands, struct side *files)
{
    const struct lnt_options *options = sender->options;
    bool uses_server = sender->lnt.server.url && !options->publish.dry_run;
    json_auto_t *schema = lnt_empty_schema();
    AUTO_STRBUF(text);
    if (equal(sender->lnt.suite, LNT_STOCK_SUITE))
        return error_new("a schema of ours needs a suite of its own; give --suite NAME");
    if (uses_server && !options->print_schema && !sender->lnt.server.secret)
        return error_new(
            "--install-schema needs the server's token, in GHC_PERF_LNT_TOKEN or --secret-file");
    if (uses_server)
        TRY(lnt_fetch_schema(&sender->lnt, schema));
    json_t *metrics = json_object_get(schema, "metrics");
    size_t known = json_array_size(metrics);
    bool from_file = is_from_file(metrics);
    TRY(for_each_submission(&options->publish, operands, files, gather_metrics, metrics));
    lnt_write_schema(&text, sender->lnt.suite, schema);
    if (options->print_schema)
        return console_print(&text);
    if (!uses_server || json_array_size(metrics) == known)
        return NULL;
    if (from_file)
        return error_new("the suite %s comes from a file in LNT's schemas folder, and LNT would "
                         "not start again with more metrics than that has; "
                         "replace the file by what --print-schema prints in the place of "
                         "--install-schema, and restart LNT",
                         sender->lnt.suite);
    return error_at(lnt_install_schema(&sender->lnt, strbuf_span(&text)), "--install-schema");
}

static struct error *publish(void *data, char **operands, int *status)
{
    static const char *const merges[] = {"reject", "reject", "replace", "append"};
    struct lnt_options *options = data;
    const char *suite = options->publish.origin.suite;
    AUTO_FREE char *secret = NULL;
    AUTO(side_deinit) struct side files = {0};
    bool serverless = options->print_schema && *operands && !strstr(*operands, "://");
    if (!serverless) {
        TRY(publish_prepare(&options->publish, operands, "GHC_PERF_LNT_TOKEN", &secret));
        operands++;
    }
    struct sender sender = {.options = options, .lnt.server = options->publish.server};
    sender.lnt.database = options->database ? options->database : "default";
    sender.lnt.suite = suite ? suite : LNT_STOCK_SUITE;
    sender.lnt.merge = merges[options->merge];
    if (options->print_schema || options->install_schema)
        TRY(handle_schema(&sender, operands, &files));
    if (options->print_schema)
        return NULL;
    return for_each_submission(&options->publish, operands, &files, send_report, &sender);
}

#define FIELD(name) offsetof(struct lnt_options, name)

static const struct option_spec own_options[] = {
    {"print-schema", 0, NULL, option_flag, FIELD(print_schema),
     "print the schema that --suite needs, and send no results"},
    {"install-schema", 0, NULL, option_flag, FIELD(install_schema),
     "first create that suite, or add the metrics that it lacks"},
    {"merge", 0, "reject|replace|append", option_choice, FIELD(merge),
     "what to do if the commit has a run already"},
    {"database", 0, "NAME", option_identifier, FIELD(database),
     "LNT's database (default: default)"},
    {0},
};

const struct command publish_lnt_command = {
    .name = "publish lnt",
    .usage = "[OPTION...] URL FILE... | RANGE",
    .purpose = "send results to an LNT server",
    .details =
        "Send every sample of the files, or of each measured commit of RANGE, and print each run's "
        "URL. A token, if the server wants one, comes from GHC_PERF_LNT_TOKEN or --secret-file.",
    .groups = (const struct option_group[]){{origin_options, FIELD(publish.origin)},
                                            {lnt_origin_options, FIELD(publish.origin)},
                                            {own_options, 0},
                                            {note_scope_options, FIELD(publish.scope)},
                                            {publish_options, FIELD(publish)},
                                            {0}},
    .options_size = sizeof(struct lnt_options),
    .run = publish,
    .release = origin_release,
};
