#include "ghc-perf/formats/format.h"

#include <strings.h>

#include "ghc-perf/base/registry.h"

/* A file is read by the first of these formats that recognises it. */
// clang-format off
#define FORMATS(ROW)           \
    ROW(eventlog_format)       \
    ROW(hp_format)             \
    ROW(criterion_json_format) \
    ROW(json_format)           \
    ROW(prof_json_format)      \
    ROW(lnt_format)            \
    ROW(hyperfine_format)      \
    ROW(harness_csv_format)    \
    ROW(csv_format)            \
    ROW(hyperfine_csv_format)  \
    ROW(perf_stat_format)      \
    ROW(prof_format)           \
    ROW(tsv_format)            \
    ROW(rts_format)            \
    ROW(ghc_timings_format)    \
    ROW(folded_format)         \
    ROW(speedscope_format)     \
    ROW(pprof_format)          \
    ROW(codespeed_format)      \
    ROW(gipeda_format)
// clang-format on
REGISTRY(struct format, formats, FORMATS);

const struct format *format_of_text(struct span text)
{
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->recognise && formats[i]->recognise(text))
            return formats[i];
    return NULL;
}

const struct format *format_of_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && formats[i]; i++)
        if (formats[i]->lossless && strcasecmp(extension, formats[i]->extension) == 0)
            return formats[i];
    return &tsv_format;
}

static bool is_writable(const struct format *format)
{
    return format->write || format->export;
}

struct error *format_named(const char *name, const struct format **format)
{
    for (size_t i = 0; formats[i]; i++) {
        if (is_writable(formats[i]) && equal(name, formats[i]->name)) {
            *format = formats[i];
            return NULL;
        }
    }
    AUTO_FREE char *names = format_names(", ");
    return error_new("'%s' is not one of %s", name, names);
}

char *format_names(const char *separator)
{
    struct strbuf list = {0};
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->lossless)
            strbuf_list(&list, separator, formats[i]->name);
    for (size_t i = 0; formats[i]; i++)
        if (is_writable(formats[i]) && !formats[i]->lossless)
            strbuf_list(&list, separator, formats[i]->name);
    return strbuf_take(&list);
}

char *format_descriptions(void)
{
    struct strbuf list = {0};
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->read)
            strbuf_list(&list, ", ", formats[i]->description);
    return strbuf_take(&list);
}
