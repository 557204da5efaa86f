#include "ghc-perf/base/memory.h"
#include "ghc-perf/publish/servers.h"

/* A result is at most 7 kB in a form, so this is well under the server's 2.5 MB; and it is slow. */
enum { BATCH = 100, ACCEPTED = 202 };

static struct error *refusal(const struct server *server, const struct response *response)
{
    struct error *error = response_error(server, response, NULL);
    if (response->status == 401 || response->status == 403)
        return error_hint(error,
                          "give USER:PASSWORD in GHC_PERF_CODESPEED_AUTH or --secret-file; "
                          "Codespeed takes them over https only, unless it is set otherwise");
    if (span_starts(strbuf_span(&response->body), "Environment"))
        return error_hint(error, "create it in Codespeed's admin pages, or give another --machine");
    return response->status == 404
               ? error_hint(error, "check the URL, which is the top of the site")
               : error;
}

static struct error *send_batch(const struct server *server, json_t *results, size_t first)
{
    AUTO(response_deinit) struct response response = {0};
    AUTO_STRBUF(form);
    json_auto_t *batch = json_array();
    for (size_t i = first; i < first + BATCH && i < json_array_size(results); i++)
        json_array_append(batch, json_array_get(results, i));
    AUTO_FREE char *text = json_dumps(batch, JSON_COMPACT);
    form_add(&form, "json", span_of(text));
    TRY(http_send(server,
                  (struct request){"/result/add/json/", "application/x-www-form-urlencoded",
                                   strbuf_span(&form), NULL, true},
                  &response));
    return response.status == ACCEPTED && !span_starts(span_trim(strbuf_span(&response.body)), "<")
               ? NULL
               : refusal(server, &response);
}

struct error *codespeed_submit(const struct server *server, json_t *results)
{
    for (size_t first = 0; first < json_array_size(results); first += BATCH)
        TRY(error_hint(send_batch(server, results, first),
                       "%zu of %zu results were confirmed, and it is safe to send them all again",
                       first, json_array_size(results)));
    return NULL;
}
