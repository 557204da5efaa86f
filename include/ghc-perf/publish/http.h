/*
 * HTTP requests to a server of results, by libcurl. That library is slow to load, so it is loaded
 * at the first request. No redirect is followed, since that could give the secret away.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

struct server {
    const char *url;     /* The top of the site. */
    const char *secret;  /* A token or USER:PASSWORD, or NULL. It is never printed. */
    const char *ca_file; /* A certificate authority to trust, or NULL. */
    double timeout;      /* The seconds that one request may take; 0 for the default. */
    const struct warner *warner;
};

#define FORM_CONTENT_TYPE "application/x-www-form-urlencoded"

struct request {
    const char *path;         /* It follows the server's URL, and starts with a slash. */
    const char *content_type; /* That of the body of a POST; NULL for a GET. */
    struct span body;
    /* The header that carries the secret; NULL for Basic authentication. */
    const char *secret_header;
    bool repeatable; /* It does no harm if the server gets the request twice. */
};

enum http_status {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_ACCEPTED = 202,
    HTTP_BAD_REQUEST = 400, /* The first status that is an error. */
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_GATEWAY = 502,
    HTTP_GATEWAY_TIMEOUT = 504,
};

struct response {
    long status;
    struct strbuf body;
    char *location; /* Where a redirect leads, or NULL. */
};

/* Checks the form of the server's URL, and warns if the secret would travel unencrypted. */
MUST_USE struct error *server_check(const struct server *server);
/* The URL of PATH, which starts with a slash. The caller frees it. */
char *server_url(const struct server *server, const char *path);
/* Overwrites the secret with stars wherever TEXT has it, as a server may repeat what it was sent.
 */
void server_hide_secret(const struct server *server, char *text);

/*
 * Sends REQUEST, and tries again a few times where that is safe. Any answer is a success here,
 * whatever its status, except a gateway's failure. After an error, RESPONSE is empty.
 */
MUST_USE struct error *http_send(const struct server *server, struct request request,
                                 struct response *response);
void response_deinit(struct response *response);
/* Makes the error for a refusal. REASON is the one that the server gave, or NULL to quote its body.
 */
MUST_USE struct error *response_error(const struct server *server, const struct response *response,
                                      const char *reason);
/* Adds NAME=VALUE to the body of a form. */
void form_add(struct strbuf *form, const char *name, struct span value);
