#include "ghc-perf/publish/http.h"

#include <ctype.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

#define DEFAULT_TIMEOUT_SECONDS 120.0
#define CONNECT_TIMEOUT_SECONDS 20L

enum {
    MOST_ATTEMPTS = 3,
    FIRST_PAUSE_MICROSECONDS = 500000, /* The second pause is twice as long. */
    LARGEST_ANSWER = 1 << 26,          /* In bytes. */
    LONGEST_REASON = 300,              /* A message quotes this many bytes of a refusal. */
};

/* What became of one attempt, which decides whether there may be another. */
enum delivery {
    ANSWERED,
    NEVER_SENT,   /* No connection was made. */
    PERHAPS_SENT, /* The answer was lost, so the server may have acted on the request. */
    CANNOT_SEND,  /* Another attempt would fail in the same way. */
};

#ifdef HAVE_CURL
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "ghc-perf/base/system/lazy.h"

static struct lazy_library library = {"libcurl4", {"libcurl.so.4", "libcurl-gnutls.so.4"}};
#define EASY(name) LAZY(library, curl_easy_##name)
#define LIST(name) LAZY(library, curl_slist_##name)

/* libcurl's callback for the body. It gives up the transfer if this returns less than COUNT. */
static size_t receive(char *bytes, size_t size, size_t count, void *body)
{
    strbuf_add(body, (struct span){bytes, count});
    return ((struct strbuf *)body)->length > LARGEST_ANSWER ? 0 : count;
}

/* Sets the request's options. The caller frees the headers that this returns, after the transfer.
 */
static struct curl_slist *configure(CURL *handle, const struct server *server,
                                    struct request request)
{
    AUTO_FREE char *url = server_url(server, request.path);
    AUTO_FREE char *type = xasprintf("Content-Type: %s", or_empty(request.content_type));
    /* A header with no value tells libcurl to leave that header out. */
    struct curl_slist *headers = LIST(append)(NULL, "Expect:");
    headers = LIST(append)(headers, type);
    if (server->secret && request.secret_header) {
        AUTO_FREE char *secret = xasprintf("%s: %s", request.secret_header, server->secret);
        headers = LIST(append)(headers, secret);
    } else if (server->secret) {
        EASY(setopt)(handle, CURLOPT_USERPWD, server->secret);
    }
    EASY(setopt)(handle, CURLOPT_URL, url);
    EASY(setopt)(handle, CURLOPT_HTTPHEADER, headers);
    EASY(setopt)(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    double timeout = server->timeout > 0 ? server->timeout : DEFAULT_TIMEOUT_SECONDS;
    EASY(setopt)(handle, CURLOPT_TIMEOUT_MS, (long)(1000 * timeout) + 1);
    EASY(setopt)(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_SECONDS);
    if (server->ca_file)
        EASY(setopt)(handle, CURLOPT_CAINFO, server->ca_file);
    if (request.content_type) {
        EASY(setopt)(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request.body.length);
        EASY(setopt)(handle, CURLOPT_POSTFIELDS, request.body.data);
    }
    return headers;
}

static enum delivery delivery_of(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return ANSWERED;
    case CURLE_COULDNT_CONNECT:
        return NEVER_SENT;
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_PARTIAL_FILE:
        return PERHAPS_SENT;
    default:
        return CANNOT_SEND;
    }
}

static struct error *attempt(const struct server *server, struct request request,
                             struct response *response, enum delivery *delivery)
{
    char problem[CURL_ERROR_SIZE] = "";
    char *location = NULL;
    *delivery = CANNOT_SEND;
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
    response->location = xstrdup_or_null(location);
    EASY(cleanup)(handle);
    LIST(free_all)(headers);
    *delivery = delivery_of(code);
    if (code == CURLE_OK)
        return NULL;
    const char *cause = *problem ? problem : EASY(strerror)(code);
    struct error *error = error_new("no answer from %s: %s", server->url, cause);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return error_hint(error, "for a private authority, give --ca-file");
    return error;
}
#else
static struct error *attempt(const struct server *server, struct request request,
                             struct response *response, enum delivery *delivery)
{
    *delivery = CANNOT_SEND;
    return error_new("this ghc-perf was built without libcurl; install libcurl4-openssl-dev and "
                     "build it again, or write a file with 'ghc-perf convert --to lnt'");
}
#endif

char *server_url(const struct server *server, const char *path)
{
    struct span top = span_of(server->url);
    if (span_ends(top, "/"))
        top.length--;
    return xasprintf("%.*s%s", SPAN_ARG(top), path);
}

/* AUTHORITY is all of the URL after its scheme, so it ends in NUL. */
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
    size_t before_path = known ? strcspn(host.data, "/") : host.length;
    if (memchr(host.data, '@', before_path))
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
    for (unsigned number = 1;; number++) {
        *response = (struct response){0};
        enum delivery delivery;
        struct error *error = attempt(server, request, response, &delivery);
        bool gateway_failed =
            response->status >= HTTP_BAD_GATEWAY && response->status <= HTTP_GATEWAY_TIMEOUT;
        if (!error && gateway_failed) {
            error = response_error(server, response, NULL);
            delivery = PERHAPS_SENT;
        }
        if (!error)
            return NULL;
        response_deinit(response);
        bool may_repeat =
            delivery == NEVER_SENT || (delivery == PERHAPS_SENT && request.repeatable);
        if (!may_repeat || number == MOST_ATTEMPTS) {
            if (delivery == PERHAPS_SENT)
                return error_hint(error, "it may have stored the results even so");
            return error;
        }
        error_destroy(error);
        usleep(FIRST_PAUSE_MICROSECONDS * number);
    }
}

static void hide(char *text, const char *secret)
{
    if (!*secret)
        return;
    for (char *at = strstr(text, secret); at; at = strstr(at + 1, secret))
        memset(at, '*', strlen(secret));
}

void server_hide_secret(const struct server *server, char *text)
{
    if (!server->secret)
        return;
    hide(text, server->secret);
    /* The password of USER:PASSWORD may be repeated alone. */
    const char *colon = strchr(server->secret, ':');
    if (colon)
        hide(text, colon + 1);
}

/*
 * Says why the server refused, for the caller to free. The secret is hidden in the server's words
 * only, since stars in the midst of our own would show what it is.
 */
static char *describe_refusal(const struct server *server, const struct response *response,
                              const char *reason)
{
    if (!reason && response->location) {
        AUTO_FREE char *location = xstrdup(response->location);
        server_hide_secret(server, location);
        return xasprintf("it has moved to %s; if you trust that, give it as the URL", location);
    }
    struct span body = span_trim(strbuf_span(&response->body));
    if (!reason && (span_starts(body, "<") || !body.length))
        return xstrdup("it gave a web page or nothing, and no confirmation");
    char *words = reason ? xstrdup(reason) : span_dup(body);
    server_hide_secret(server, words);
    return words;
}

struct error *response_error(const struct server *server, const struct response *response,
                             const char *reason)
{
    AUTO_FREE char *whole = describe_refusal(server, response, reason);
    AUTO_FREE char *brief = text_shortened(whole, LONGEST_REASON);
    return error_new("%s answered %ld: %s", server->url, response->status, brief);
}

void form_add(struct strbuf *form, const char *name, struct span value)
{
    strbuf_printf(form, "%s%s=", form->length ? "&" : "", name);
    for (size_t i = 0; i < value.length; i++) {
        unsigned char byte = (unsigned char)value.data[i];
        if (isalnum(byte) || byte == '_' || byte == '.' || byte == '-')
            strbuf_putc(form, (char)byte);
        else
            strbuf_printf(form, "%%%02X", byte);
    }
}
