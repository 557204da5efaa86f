/* Sends results to Codespeed. */
#include "ghc-perf/base/memory.h"
#include "ghc-perf/publish/servers.h"

/* A result takes at most 7 kB, so a request stays well under the 2.5 MB that the slow server takes.
 */
enum { RESULTS_PER_REQUEST = 100 };

static struct error *refusal(const struct server *server, const struct response *response)
{
    struct error *error = response_error(server, response, NULL);
    if (response->status == HTTP_UNAUTHORIZED || response->status == HTTP_FORBIDDEN)
        return error_hint(error,
                          "give USER:PASSWORD in GHC_PERF_CODESPEED_AUTH or --secret-file; "
                          "Codespeed takes them over https only, unless it is set otherwise");
    if (span_starts(strbuf_span(&response->body), "Environment"))
        return error_hint(error, "create it in Codespeed's admin pages, or give another --machine");
    if (response->status == HTTP_NOT_FOUND)
        return error_hint(error, "check the URL, which is the top of the site");
    return error;
}

static struct error *send_part(const struct server *server, json_t *results, size_t first)
{
    AUTO(response_deinit) struct response response = {0};
    AUTO_STRBUF(form);
    json_auto_t *part = json_array();
    for (size_t i = first; i < first + RESULTS_PER_REQUEST && i < json_array_size(results); i++)
        json_array_append(part, json_array_get(results, i));
    AUTO_FREE char *text = json_dumps(part, JSON_COMPACT);
    form_add(&form, "json", span_of(text));
    struct request request = {
        .path = "/result/add/json/",
        .content_type = FORM_CONTENT_TYPE,
        .body = strbuf_span(&form),
        .repeatable = true,
    };
    TRY(http_send(server, request, &response));
    /* Codespeed confirms in plain text, so a web page comes from something in front of it. */
    bool is_page = span_starts(span_trim(strbuf_span(&response.body)), "<");
    if (response.status != HTTP_ACCEPTED || is_page)
        return refusal(server, &response);
    return NULL;
}

struct error *codespeed_submit(const struct server *server, json_t *results)
{
    for (size_t first = 0; first < json_array_size(results); first += RESULTS_PER_REQUEST)
        TRY(error_hint(send_part(server, results, first),
                       "%zu of %zu results were confirmed, and it is safe to send them all again",
                       first, json_array_size(results)));
    return NULL;
}
