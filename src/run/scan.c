#include "ghc-perf/run/scan.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"

static char *replace_all(const char *text, const char *placeholder, struct span value)
{
    struct strbuf out = {0};
    struct span rest = span_of(text);
    struct span piece;
    while (span_split(&rest, placeholder, &piece)) {
        strbuf_add(&out, piece);
        if (rest.data)
            strbuf_add(&out, value);
    }
    return strbuf_take(&out);
}

/* Each text that holds PLACEHOLDER becomes one text for each value. Returns whether any held it. */
static bool expand(struct strvec *texts, const char *placeholder, const char *values, size_t most)
{
    struct strvec expanded = {0};
    bool used = false;
    for (size_t i = 0; i < texts->count && expanded.count <= most; i++) {
        if (!strstr(texts->items[i], placeholder)) {
            strvec_add(&expanded, texts->items[i]);
            continue;
        }
        used = true;
        struct span rest = span_of(values);
        struct span value;
        while (span_split(&rest, ",", &value))
            strvec_adopt(&expanded, replace_all(texts->items[i], placeholder, value));
    }
    strvec_deinit(texts);
    *texts = expanded;
    return used;
}

struct error *scan_expand(const char *scan, size_t most, struct strvec *commands,
                          struct strvec *outputs)
{
    const char *equals = strchr(scan, '=');
    if (!equals || equals == scan)
        return error_new("'%s' is not NAME=a,b,c", scan);
    AUTO_FREE char *placeholder = xasprintf("{%.*s}", (int)(equals - scan), scan);
    if (!expand(commands, placeholder, equals + 1, most))
        return error_new("no command holds %s", placeholder);
    expand(outputs, placeholder, equals + 1, most);
    return NULL;
}
