/*
 * The file formats that ghc-perf reads or writes: its own three, and those of other tools.
 *
 * To add a format, write one file under src/formats/ that defines `const struct format NAME_format`
 * from static functions, and add ROW(NAME_format) to the table in format.c. Nothing is declared in
 * any header. Fill in only the fields that apply:
 *
 *   - To be read, a format needs description, recognise and read. See hyperfine.c.
 *   - To be written by `convert --to NAME`, it needs either write or export. See
 *     profiles/folded.c for the first, and servers/gipeda.c for the second.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/encodings/encoding.h"

struct origin;
struct side;

struct format {
    const char *name;        /* As --to takes it. */
    const char *description; /* Names such a file in the list of what can be read. */
    bool lossless;           /* It holds all of any results, so measurements can be saved in it. */
    /* Each lossless format has one, which chooses it for an output file. Others need --to. */
    const char *extension;

    bool is_found_amid_text; /* Its reader picks its own lines out of any others. */
    /* Whether a file's TEXT is in this format. Formats are asked in the order of the table. */
    bool (*recognise)(struct span text);
    /*
     * Adds the samples of a file that was recognised to RESULTS, which start empty. A reader of
     * another tool's file opens each batch with import_open_batch, of formats/import.h.
     */
    struct error *(*read)(struct source_file *source, struct results *results);

    /* Fails if the format cannot hold RESULTS. If it is set, it is called before `write`. */
    struct error *(*check)(const struct results *results);
    /* Writes RESULTS. The caller checks the stream for errors. */
    void (*write)(const struct results *results, FILE *out);
    /* Warns of what the file's readers will get wrong. It is called after writing, if it is set. */
    void (*warn)(const struct results *results, const struct warner *warner);

    /*
     * Adds a whole file to OUT. It takes the place of the three above in a format that holds chosen
     * metrics of pooled runs, or that names their commit or machine. See servers/export.h.
     */
    struct error *(*export)(const struct side *side, const struct origin *origin,
                            const struct warner *warner, struct strbuf *out);
};

/* The format of a file's TEXT, or NULL. */
const struct format *format_of_text(struct span text);
/* The format that an output file's extension asks for; TSV if none does. */
const struct format *format_of_path(const char *path);
/* Finds a format that can be written. The error lists the names of all of them. */
MUST_USE struct error *format_named(const char *name, const struct format **format);
/* Joins the names of the formats that can be written, our own first. The caller frees the text. */
char *format_names(const char *separator);
/* The descriptions of all formats that can be read, joined by commas. The caller frees them. */
char *format_descriptions(void);
