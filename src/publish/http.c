#include "ghc-perf/publish/http.h"

#include <ctype.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

#define DEFAULT_TIMEOUT 120.0
enum { MOST_ATTEMPTS = 3, LARGEST_ANSWER = 1 << 26, LONGEST_REASON = 300 };

enum delivery { ANSWERED, NEVER_SENT, PERHAPS_SENT, HOPELESS };

#ifdef HAVE_CURL
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "ghc-perf/base/system/lazy.h"

static struct lazy_library library = {"libcurl4", {"libcurl.so.4", "libcurl-gnutls.so.4"}};
#define EASY(name) LAZY(library, curl_easy_##name)
#define LIST(name) LAZY(library, curl_slist_##name)

static size_t receive(char *bytes, size_t size, size_t count, void *body)
{
    strbuf_add(body, (struct span){bytes, count});
    return ((struct strbuf *)body)->length > LARGEST_ANSWER ? 0 : count;
}

static struct curl_slist *configure(CURL *handle, const struct server *server,
                                    struct request request)
{
    AUTO_FREE char *url = server_url(server, request.path);
    AUTO_FREE char *type =
        xasprintf("Content-Type: %s", request.content_type ? request.content_type : "");
    AUTO_FREE char *secret = server->secret && request.secret_header
                                 ? xasprintf("%s: %s", request.secret_header, server->secret)
                                 : NULL;
    struct curl_slist *headers = LIST(append)(LIST(append)(NULL, "Expect:"), type);
    headers = secret ? LIST(append)(headers, secret) : headers;
    EASY(setopt)(handle, CURLOPT_URL, url);
    EASY(setopt)(handle, CURLOPT_HTTPHEADER, headers);
    EASY(setopt)(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    double timeout = server->timeout > 0 ? server->timeout : DEFAULT_TIMEOUT;
    EASY(setopt)(handle, CURLOPT_TIMEOUT_MS, (long)(1000 * timeout) + 1);
    EASY(setopt)(handle, CURLOPT_CONNECTTIMEOUT, 20L);
    if (server->secret && !secret)
        EASY(setopt)(handle, CURLOPT_USERPWD, server->secret);
    if (server->ca_file)
        EASY(setopt)(handle, CURLOPT_CAINFO, server->ca_file);
    if (request.content_type) {
        EASY(setopt)(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request.body.length);
        EASY(setopt)(handle, CURLOPT_POSTFIELDS, request.body.data);
    }
    return headers;
}

static struct error *attempt(const struct server *server, struct request request,
                             struct response *response, enum delivery *delivery)
{
    char problem[CURL_ERROR_SIZE] = "";
    char *location = NULL;
    *delivery = HOPELESS;
    TRY(lazy_load(&library));
    CURL *handle = EASY(init)();
    if (!handle)
        return error_new("libcurl could not start");
    struct curl_slist *headers = configure(handle, server, request);
    EASY(setopt)(handle, CURLOPT_ERRORBUFFER, problem);
    EASY(setopt)(handle, CURLOPT_WRITEFUNCTION, receive);
    EASY(setopt)(handle, CURLOPT_WRITEDATA, &response->body);
    CURLcode code = EASY(perform)(handle);
    EASY(getinfo)(handle, CURLINFO_RESPONSE_CODE, &response->status);
    EASY(getinfo)(handle, CURLINFO_REDIRECT_URL, &location);
    response->location = location ? xstrdup(location) : NULL;
    EASY(cleanup)(handle);
    LIST(free_all)(headers);
    *delivery = code == CURLE_OK                ? ANSWERED
                : code == CURLE_COULDNT_CONNECT ? NEVER_SENT
                : code == CURLE_OPERATION_TIMEDOUT || code == CURLE_GOT_NOTHING ||
                        code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
                        code == CURLE_PARTIAL_FILE
                    ? PERHAPS_SENT
                    : HOPELESS;
    struct error *error = code == CURLE_OK ? NULL
                                           : error_new("no answer from %s: %s", server->url,
                                                       *problem ? problem : EASY(strerror)(code));
    return code == CURLE_PEER_FAILED_VERIFICATION
               ? error_hint(error, "for a private authority, give --ca-file")
               : error;
}
#else
static struct error *attempt(const struct server *server, struct request request,
                             struct response *response, enum delivery *delivery)
{
    *delivery = HOPELESS;
    return error_new("this ghc-perf was built without libcurl; install libcurl4-openssl-dev and "
                     "build it again, or write a file with 'ghc-perf convert --to lnt'");
}
#endif

char *server_url(const struct server *server, const char *path)
{
    return xasprintf("%.*s%s", (int)(strlen(server->url) - span_ends(span_of(server->url), "/")),
                     server->url, path);
}

/* AUTHORITY runs on to the end of the URL. */
static bool is_loopback(struct span authority)
{
    struct span host = span_head(authority, strcspn(authority.data, ":/"));
    return span_is(host, "localhost") || span_starts(authority, "[::1]") ||
           (span_starts(host, "127.") && strspn(host.data, "0123456789.") == host.length);
}

struct error *server_check(const struct server *server)
{
    struct span host = span_of(server->url);
    bool plain = span_eat(&host, "http://");
    bool known = plain || span_eat(&host, "https://");
    if (memchr(host.data, '@', known ? strcspn(host.data, "/") : host.length))
        return error_new(
            "a password in the URL is seen by every user of the machine; give it by --secret-file");
    if (!known || !host.length || strpbrk(server->url, "?# "))
        return error_new("'%s' is not a server's address, such as https://perf.example.org",
                         server->url);
    if (plain && server->secret && !is_loopback(host))
        warner_say(server->warner, "the secret goes unencrypted to %s; use https if you can",
                   server->url);
    return NULL;
}

void response_deinit(struct response *response)
{
    strbuf_deinit(&response->body);
    free(TAKE(response->location));
}

struct error *http_send(const struct server *server, struct request request,
                        struct response *response)
{
    *response = (struct response){0};
    for (unsigned number = 1;; number++) {
        enum delivery delivery;
        struct error *error = attempt(server, request, response, &delivery);
        if (!error && response->status >= 502 && response->status <= 504)
            delivery = PERHAPS_SENT;
        bool again = delivery == NEVER_SENT || (delivery == PERHAPS_SENT && request.repeatable);
        if (!again || number == MOST_ATTEMPTS)
            return delivery == PERHAPS_SENT
                       ? error_hint(error ? error : response_error(server, response, NULL),
                                    "it may have stored the results even so")
                       : error;
        error_destroy(error);
        response_deinit(response);
        usleep(500000 * number);
    }
}

static void hide(char *text, const char *secret)
{
    for (char *at; secret && *secret && (at = strstr(text, secret)); text = at + 1)
        memset(at, '*', strlen(secret));
}

void server_hide_secret(const struct server *server, char *text)
{
    hide(text, server->secret);
    hide(text,
         server->secret && strchr(server->secret, ':') ? strchr(server->secret, ':') + 1 : NULL);
}

struct error *response_error(const struct server *server, const struct response *response,
                             const char *reason)
{
    struct span body = span_trim(strbuf_span(&response->body));
    bool moved = response->location && !reason;
    bool silent = !moved && !reason && (span_starts(body, "<") || !body.length);
    AUTO_FREE char *theirs =
        reason || moved ? xstrdup(moved ? response->location : reason) : span_dup(body);
    server_hide_secret(server, theirs); /* a gap in our own words would give it away */
    AUTO_FREE char *whole =
        moved ? xasprintf("it has moved to %s; if you trust that, give it as the URL", theirs)
              : xstrdup(silent ? "it gave a web page or nothing, and no confirmation" : theirs);
    AUTO_FREE char *brief = text_shortened(whole, LONGEST_REASON);
    return error_new("%s answered %ld: %s", server->url, response->status, brief);
}

void form_add(struct strbuf *form, const char *name, struct span value)
{
    strbuf_printf(form, "%s%s=", form->length ? "&" : "", name);
    for (const char *at = value.data; at < span_end(value); at++) {
        if (isalnum((unsigned char)*at) || *at == '_' || *at == '.' || *at == '-')
            strbuf_putc(form, *at);
        else
            strbuf_printf(form, "%%%02X", (unsigned char)*at);
    }
}
