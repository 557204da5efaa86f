#include "ghc-perf/formats/format.h"

#include <inttypes.h>
#include <strings.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/registry.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"

const struct format json_format = {"json", ".json", true, json_recognise, json_read, json_write};
const struct format lnt_format = {"lnt",         NULL,     false,
                                  lnt_recognise, lnt_read, .export = lnt_export};
const struct format hyperfine_format = {"hyperfine", NULL, false, hyperfine_recognise,
                                        hyperfine_read};
const struct format perf_stat_format = {"perf stat", NULL, false, perf_stat_recognise,
                                        perf_stat_read};
const struct format csv_format = {"csv", ".csv", true, csv_recognise, csv_read, csv_write};
const struct format tsv_format = {"tsv", ".tsv", true, tsv_recognise, tsv_read, tsv_write};
const struct format rts_format = {"rts", NULL, false, rts_text_recognise, rts_text_read, NULL};
const struct format codespeed_format = {"codespeed", .export = codespeed_export};
const struct format gipeda_format = {"gipeda", .export = gipeda_export};

/* In the order in which they are tried on a file's contents. */
// clang-format off
#define FORMATS(ROW)       \
    ROW(json_format)       \
    ROW(lnt_format)        \
    ROW(hyperfine_format)  \
    ROW(perf_stat_format)  \
    ROW(csv_format)        \
    ROW(tsv_format)        \
    ROW(rts_format)        \
    ROW(folded_format)     \
    ROW(speedscope_format) \
    ROW(pprof_format)      \
    ROW(codespeed_format)  \
    ROW(gipeda_format)
// clang-format on
REGISTRY(struct format, formats, FORMATS);

const struct format *format_of_text(struct span text)
{
    for (const struct format *const *row = formats, *format; (format = *row); row++)
        if (format->recognise && format->recognise(text))
            return format;
    return NULL;
}

const struct format *format_of_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (const struct format *const *row = formats, *format; extension && (format = *row); row++)
        if (format->extension && strcasecmp(extension, format->extension) == 0)
            return format;
    return format_of_path(".tsv");
}

struct error *format_named(const char *name, const struct format **found)
{
    AUTO_STRBUF(names);
    for (const struct format *const *row = formats, *format; (format = *row); row++) {
        if ((format->write || format->export) && equal(name, format->name)) {
            *found = format;
            return NULL;
        }
        if (format->write || format->export)
            strbuf_list(&names, ", ", format->name);
    }
    return error_new("'%s' is not one of %s", name, names.data);
}

void source_open_batch(struct source *source, struct results *results, const char *benchmark)
{
    if (!source->identity) {
        struct file_stamp stamp = file_stamp_of(source->path);
        source->identity = stamp.inode
                               ? (uint64_t)span_hash(source->text) << 32 |
                                     span_hash((struct span){(const char *)&stamp, sizeof stamp})
                               : random_bits();
    }
    AUTO_FREE char *id = xasprintf("%016" PRIx64, source->identity + results->samples.count);
    results_open_batch(results, benchmark, id);
}
