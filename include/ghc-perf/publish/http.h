/* One request to a server, by libcurl. That is loaded only here, as it is slow to load. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

struct server {
    const char *url;
    const char *secret;  /* or NULL. It is never printed, and no redirect is followed */
    const char *ca_file; /* or NULL */
    double timeout;      /* of one request; 0 for the default */
    const struct warner *warner;
};

struct request {
    const char *path;
    const char *content_type; /* NULL for a GET */
    struct span body;
    const char
        *secret_header; /* the header that carries the secret; NULL for Basic authentication */
    bool repeatable;    /* to send it twice does no harm */
};

struct response {
    long status;
    struct strbuf body;
    char *location; /* or NULL */
};

MUST_USE struct error *server_check(const struct server *server);
/* PATH starts with a slash. For the caller to free. */
char *server_url(const struct server *server, const char *path);
/* Stars it out of TEXT, as a server may repeat what it was sent. */
void server_hide_secret(const struct server *server, char *text);
/* Any answer but a gateway's failure is a success. It is tried a few times where that is safe. */
MUST_USE struct error *http_send(const struct server *server, struct request request,
                                 struct response *response);
void response_deinit(struct response *response);
/* An error for an answer that is no success. REASON is the server's, or NULL to take its body. */
MUST_USE struct error *response_error(const struct server *server, const struct response *response,
                                      const char *reason);
/* Adds NAME=VALUE to the body of a form. */
void form_add(struct strbuf *form, const char *name, struct span value);
