/* Sends reports and schemas to LNT. */
#include "ghc-perf/base/memory.h"
#include "ghc-perf/publish/servers.h"

#define TOKEN_HEADER "AuthToken"

#define DUPLICATE_RUN "Duplicate submission"

/* Words that occur in LNT's reasons for a refusal, each with what the user can do about it. */
static const struct {
    const char *words, *cure;
} refusals[] = {
    {DUPLICATE_RUN, "to overwrite that run or add to it, give --merge replace or --merge append"},
    {"unknown in suite", "add it with --install-schema"},
    {"Unknown test suite", "create it with --install-schema"},
    {"changed", "give another --machine"},
};

static struct error *refusal(const struct lnt *lnt, const struct response *response, json_t *answer)
{
    const char *reason = json_text_at(answer, "error");
    if (!*reason)
        reason = json_text_at(answer, "msg");
    struct error *error = response_error(&lnt->server, response, *reason ? reason : NULL);
    if (response->status == HTTP_UNAUTHORIZED)
        return error_hint(
            error, "the token, from GHC_PERF_LNT_TOKEN or --secret-file, is missing or wrong");
    if (response->status == HTTP_NOT_FOUND)
        return error_hint(
            error, "check the URL, which is the top of the server, and --database and --suite");
    if (strstr(reason, DUPLICATE_RUN))
        error->kind = ERROR_ALREADY_PUBLISHED;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (strstr(reason, refusals[i].words))
            return error_hint(error, "%s", refusals[i].cure);
    return error;
}

/* The request is never repeated: LNT does not see a duplicate of a run that it is still taking in.
 */
static struct error *post_report(const struct lnt *lnt, json_t *report, struct response *response)
{
    AUTO_FREE char *text = json_dumps(report, JSON_COMPACT);
    AUTO_STRBUF(path);
    AUTO_STRBUF(form);
    struct request request = {.secret_header = TOKEN_HEADER};
    if (lnt->server.secret) {
        strbuf_printf(&path, "/api/db_%s/v4/%s/runs?merge=%s", lnt->database, lnt->suite,
                      lnt->merge);
        request.content_type = "application/json";
        request.body = span_of(text);
    } else {
        strbuf_printf(&path, "/db_%s/v4/%s/submitRun", lnt->database, lnt->suite);
        form_add(&form, "input_data", span_of(text));
        form_add(&form, "merge", span_of(lnt->merge));
        request.content_type = FORM_CONTENT_TYPE;
        request.body = strbuf_span(&form);
    }
    request.path = strbuf_text(&path);
    return http_send(&lnt->server, request, response);
}

/* The address of the page of the run that ANSWER confirms. The caller frees it. */
static char *page_of_run(const struct lnt *lnt, json_t *answer)
{
    if (!lnt->server.secret)
        return xstrdup(json_text_at(answer, "result_url"));
    /* The REST API gives the address of the run's JSON, and not of its page. */
    json_int_t run = json_integer_value(json_object_get(answer, "run_id"));
    AUTO_FREE char *path =
        xasprintf("/db_%s/v4/%s/%" JSON_INTEGER_FORMAT, lnt->database, lnt->suite, run);
    return server_url(&lnt->server, path);
}

struct error *lnt_submit(const struct lnt *lnt, json_t *report, char **url)
{
    AUTO(response_deinit) struct response response = {0};
    TRY(post_report(lnt, report, &response));
    /* The REST API confirms with a redirect, and the form can answer 200 and store nothing. */
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    if (response.status >= HTTP_BAD_REQUEST || !json_is_true(json_object_get(answer, "success")))
        return refusal(lnt, &response, answer);
    *url = page_of_run(lnt, answer);
    server_hide_secret(&lnt->server, *url);
    return NULL;
}

/* Posts SCHEMA, or asks for the suite's present one if that is NULL. */
static struct error *call_schema(const struct lnt *lnt, const struct span *schema,
                                 struct response *response)
{
    AUTO_FREE char *path = xasprintf("/api/db_%s/v4/%s/schema", lnt->database, lnt->suite);
    struct request request = {.path = path, .secret_header = TOKEN_HEADER, .repeatable = true};
    if (schema) {
        request.content_type = "application/x-yaml";
        request.body = *schema;
    }
    return http_send(&lnt->server, request, response);
}

struct error *lnt_fetch_schema(const struct lnt *lnt, json_t *schema)
{
    AUTO(response_deinit) struct response response = {0};
    TRY(call_schema(lnt, NULL, &response));
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    if (response.status == HTTP_NOT_FOUND)
        return NULL;
    if (response.status != HTTP_OK || !json_is_array(json_object_get(answer, "metrics")))
        return refusal(lnt, &response, answer);
    json_object_update_existing(schema, answer);
    return NULL;
}

struct error *lnt_install_schema(const struct lnt *lnt, struct span schema)
{
    AUTO(response_deinit) struct response response = {0};
    TRY(call_schema(lnt, &schema, &response));
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    return response.status == HTTP_CREATED ? NULL : refusal(lnt, &response, answer);
}
