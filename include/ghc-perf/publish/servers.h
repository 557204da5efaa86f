/*
 * Sends to LNT and Codespeed what formats/servers/ has built. A call succeeds only if the server
 * confirmed it.
 */
#pragma once

#include "ghc-perf/base/json.h"
#include "ghc-perf/publish/http.h"

struct lnt {
    struct server server; /* With a secret, LNT's REST API is used, and otherwise its web form. */
    const char *database, *suite;
    const char *merge; /* What to do if the commit has a run: reject, replace or append. */
};

/*
 * Sends one report. *URL gets the address of the run's page, for the caller to free. If the server
 * has that run already, the error is ERROR_ALREADY_PUBLISHED.
 */
MUST_USE struct error *lnt_submit(const struct lnt *lnt, json_t *report, char **url);
/* Replaces the parts of SCHEMA by those that the suite has now, if there is such a suite. */
MUST_USE struct error *lnt_fetch_schema(const struct lnt *lnt, json_t *schema);
/* Creates or extends the suite from the YAML text SCHEMA. */
MUST_USE struct error *lnt_install_schema(const struct lnt *lnt, struct span schema);

/* Sends an array of RESULTS. An error says how many of them were confirmed before it. */
MUST_USE struct error *codespeed_submit(const struct server *server, json_t *results);
