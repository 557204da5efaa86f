#include "ghc-perf/formats/format.h"

#include <inttypes.h>
#include <strings.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"

/* In the order in which they are tried on a file's contents. */
static const struct format formats[] = {
    {"json", ".json", true, json_recognise, json_read, json_write},
    {"lnt", NULL, false, lnt_recognise, lnt_read},
    {"hyperfine", NULL, false, hyperfine_recognise, hyperfine_read},
    {"perf stat", NULL, false, perf_stat_recognise, perf_stat_read},
    {"csv", ".csv", true, csv_recognise, csv_read, csv_write},
    {"tsv", ".tsv", true, tsv_recognise, tsv_read, tsv_write},
    {"rts", NULL, false, rts_text_recognise, rts_text_read, NULL},
    {"folded", .write = folded_write, .check = profiles_check},
    {"speedscope", .write = speedscope_write, .check = profiles_check},
    {"pprof", .write = pprof_write, .check = profiles_check},
    {"lnt", .export = lnt_export},
    {"codespeed", .export = codespeed_export},
    {"gipeda", .export = gipeda_export},
    {0},
};

const struct format *format_of_text(struct span text)
{
    for (const struct format *format = formats; format->name; format++)
        if (format->recognise && format->recognise(text))
            return format;
    return NULL;
}

const struct format *format_of_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (const struct format *format = formats; extension && format->name; format++)
        if (format->extension && strcasecmp(extension, format->extension) == 0)
            return format;
    return format_of_path(".tsv");
}

struct error *format_named(const char *name, const struct format **found)
{
    AUTO_STRBUF(names);
    for (const struct format *format = formats; format->name; format++) {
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
