/* Sending results to LNT and Codespeed. A call succeeds only if the server confirmed it. */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/publish/http.h"

struct lnt {
    struct server server; /* with a secret, the REST route is taken; else the form */
    const char *database, *suite;
    const char *merge; /* reject, replace or append */
};

/* *URL, for the caller to free, is the run's page. The error is ERROR_ALREADY_PUBLISHED if it had
 * the run already. */
MUST_USE struct error *lnt_submit(const struct lnt *lnt, json_t *report, char **url);
/* Replaces the parts of SCHEMA by those that the suite has now, if there is such a suite. */
MUST_USE struct error *lnt_fetch_schema(const struct lnt *lnt, json_t *schema);
MUST_USE struct error *lnt_install_schema(const struct lnt *lnt, struct span schema);

MUST_USE struct error *codespeed_submit(const struct server *server, json_t *results);
