#include <errno.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/publish/servers.h"

#define TOKEN_HEADER "AuthToken"

static const struct {
    const char *sign, *cure;
} refusals[] = {
    {"Duplicate submission",
     "to overwrite that run or add to it, give --merge replace or --merge append"},
    {"unknown in suite", "add it with --install-schema"},
    {"Unknown test suite", "create it with --install-schema"},
    {"changed", "give another --machine"},
};

static struct error *refusal(const struct lnt *lnt, const struct response *response, json_t *answer)
{
    const char *reason = *json_text_at(answer, "error") ? json_text_at(answer, "error")
                                                        : json_text_at(answer, "msg");
    struct error *error = response_error(&lnt->server, response, *reason ? reason : NULL);
    if (response->status == 401)
        return error_hint(
            error, "the token, from GHC_PERF_LNT_TOKEN or --secret-file, is missing or wrong");
    if (response->status == 404)
        return error_hint(
            error, "check the URL, which is the top of the server, and --database and --suite");
    if (strstr(reason, refusals[0].sign))
        error->kind = ERROR_ALREADY_PUBLISHED;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (strstr(reason, refusals[i].sign))
            return error_hint(error, "%s", refusals[i].cure);
    return error;
}

struct error *lnt_submit(const struct lnt *lnt, json_t *report, char **url)
{
    AUTO(response_deinit) struct response response = {0};
    AUTO_FREE char *text = json_dumps(report, JSON_COMPACT);
    AUTO_STRBUF(form);
    bool rest = lnt->server.secret != NULL;
    AUTO_FREE char *path =
        rest ? xasprintf("/api/db_%s/v4/%s/runs?merge=%s", lnt->database, lnt->suite, lnt->merge)
             : xasprintf("/db_%s/v4/%s/submitRun", lnt->database, lnt->suite);
    if (!rest) {
        form_add(&form, "input_data", span_of(text));
        form_add(&form, "merge", span_of(lnt->merge));
    }
    /* Never repeated: LNT does not see a duplicate of a run that it is still taking in. */
    TRY(http_send(&lnt->server,
                  (struct request){path,
                                   rest ? "application/json" : "application/x-www-form-urlencoded",
                                   rest ? span_of(text) : strbuf_span(&form), TOKEN_HEADER},
                  &response));
    /* The REST route confirms with a redirect, and the form can answer 200 and store nothing. */
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    if (response.status >= 400 || !json_is_true(json_object_get(answer, "success")))
        return refusal(lnt, &response, answer);
    /* The REST route names the run's JSON, and not its page. */
    AUTO_FREE char *page =
        xasprintf("/db_%s/v4/%s/%" JSON_INTEGER_FORMAT, lnt->database, lnt->suite,
                  json_integer_value(json_object_get(answer, "run_id")));
    *url = rest ? server_url(&lnt->server, page) : xstrdup(json_text_at(answer, "result_url"));
    server_hide_secret(&lnt->server, *url);
    return NULL;
}

static struct error *call_schema(const struct lnt *lnt, const struct span *schema,
                                 struct response *response)
{
    AUTO_FREE char *path = xasprintf("/api/db_%s/v4/%s/schema", lnt->database, lnt->suite);
    return http_send(&lnt->server,
                     (struct request){path, schema ? "application/x-yaml" : NULL,
                                      schema ? *schema : span_of(""), TOKEN_HEADER, true},
                     response);
}

struct error *lnt_fetch_schema(const struct lnt *lnt, json_t *schema)
{
    AUTO(response_deinit) struct response response = {0};
    TRY(call_schema(lnt, NULL, &response));
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    if (response.status == 404)
        return NULL;
    if (response.status != 200 || !json_is_array(json_object_get(answer, "metrics")))
        return refusal(lnt, &response, answer);
    json_object_update_existing(schema, answer);
    return NULL;
}

struct error *lnt_install_schema(const struct lnt *lnt, struct span schema)
{
    AUTO(response_deinit) struct response response = {0};
    TRY(call_schema(lnt, &schema, &response));
    json_auto_t *answer = json_loads(strbuf_text(&response.body), 0, NULL);
    return response.status == 201 ? NULL : refusal(lnt, &response, answer);
}
