/* The table of every file format that is read or written. */
#pragma once

#include "ghc-perf/formats/servers/export.h"
#include "ghc-perf/results/encodings/encoding.h"

struct format {
    const char *name;
    const char *extension; /* that chooses it for output, or NULL */
    bool lossless;         /* it holds all of any results, so it can be appended to */
    /* The first two are NULL if it is only written, the third if it is only read. */
    bool (*recognise)(struct span text);
    struct error *(*read)(struct source *source, struct results *results);
    void (*write)(const struct results *results, FILE *out);
    struct error *(*check)(
        const struct results *results); /* whether it can hold them; may be NULL */
    exporter *export; /* in the place of WRITE, for a format that says where results are from */
};

/* The format of TEXT, or NULL. */
const struct format *format_of_text(struct span text);
/* The format that an output file's extension asks for; TSV if none does. */
const struct format *format_of_path(const char *path);
/* A format that can be written, by name. */
MUST_USE struct error *format_named(const char *name, const struct format **format);

bool rts_text_recognise(struct span text);
MUST_USE struct error *rts_text_read(struct source *source, struct results *results);

bool hyperfine_recognise(struct span text);
MUST_USE struct error *hyperfine_read(struct source *source, struct results *results);
bool perf_stat_recognise(struct span text);
MUST_USE struct error *perf_stat_read(struct source *source, struct results *results);
bool lnt_recognise(struct span text);
MUST_USE struct error *lnt_read(struct source *source, struct results *results);

/* Brings the labels of ghc_perf.py and of old GHCs up to date. */
void results_modernise(struct results *results);

/* For another tool's file. The ID is the same at each reading, until the file is written again.
 */
void source_open_batch(struct source *source, struct results *results, const char *benchmark);
