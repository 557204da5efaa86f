#include "ghc-perf/formats/load.h"

#include "formats/legacy.h"
#include "formats/unread.h"
#include "ghc-perf/base/cells.h"
#include "ghc-perf/base/pasted.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"

static struct error *unknown_contents(const struct source_file *source)
{
    TRY(likely_file_error(source));
    if (memchr(source->text.data, '\0', source->text.length))
        return error_new("%s is not text in UTF-8, or in UTF-16 with a byte order mark; give a "
                         "file of results, or to measure a program, use 'ghc-perf run'",
                         source->path);
    AUTO_FREE char *readable = format_descriptions();
    struct error *error = error_new("no results found; expected one of: %s. A table may have %d "
                                    "columns, and %d lines above its header",
                                    readable, MOST_CELLS, MOST_HEADING_LINES);
    return source_file_error(source, span_trim(source->text).data, error);
}

/*
 * Overwrites with spaces the ``` lines around a file that was copied from Markdown, so that line
 * numbers stay right. Returns whether there were any.
 */
static bool blank_fences(struct strbuf *bytes)
{
    static const char fence[] = "```";
    struct span text = span_trim(strbuf_span(bytes));
    struct span opening;
    if (!span_starts(text, fence) || !span_line(&text, &opening) || !span_ends(text, fence))
        return false;
    const char *closing = span_end(text) - strlen(fence);
    memset(bytes->data + (opening.data - bytes->data), ' ', opening.length);
    memset(bytes->data + (closing - bytes->data), ' ', strlen(fence));
    return true;
}

/* If the file quotes a document that some format reads, BYTES become that document. */
static const struct format *format_of_quoted(struct strbuf *bytes)
{
    AUTO_STRBUF(document);
    pasted_document(&document, strbuf_span(bytes));
    const struct format *format = format_of_text(strbuf_span(&document));
    if (format) {
        strbuf_resize(bytes, 0);
        strbuf_add(bytes, strbuf_span(&document));
    }
    return format;
}

struct error *results_parse(struct source_file *source, struct strbuf *bytes,
                            struct results *results, struct loaded *loaded)
{
    TRY(error_at(text_decode(bytes), "%s", source->path));
    bool is_pasted = blank_fences(bytes);
    source->text = strbuf_span(bytes);
    TRY(unmistakable_file_error(source));
    const struct format *format = format_of_text(source->text);
    bool may_be_quoted = !format || (!format->is_found_amid_text && pasted_has_fence(source->text));
    const struct format *quoted = may_be_quoted ? format_of_quoted(bytes) : NULL;
    if (quoted) {
        format = quoted;
        source->text = strbuf_span(bytes);
        is_pasted = true;
    }
    if (!format && span_trim(source->text).length)
        return unknown_contents(source);
    if (format)
        TRY(format->read(source, results));
    TRY(error_at(results_check_format(results), "%s", source->path));
    results_modernise(results);
    *loaded = (struct loaded){.format = format, .lossy = source->lossy || is_pasted};
    return NULL;
}

/* The file's name without its folder and its extension. The caller frees it. */
static char *name_of_file(const char *path)
{
    const char *base = equal(path, "-") ? "stdin" : path_base(path);
    const char *dot = strrchr(base, '.');
    return dot && dot > base ? span_dup(span_between(base, dot)) : xstrdup(base);
}

/* Warns of a name that is spelt in two ways: within the file, or in it and in the EARLIER files. */
static void warn_of_spelling(const struct source_file *source, const struct results *own,
                             const struct results *earlier)
{
    AUTO_FREE char *name = NULL;
    AUTO_FREE char *warning = label_spelling_warning(own, own, &name);
    if (!warning)
        warning = label_spelling_warning(own, earlier, &name);
    if (!warning) {
        warning = label_spelling_warning(earlier, own, NULL);
        if (warning)
            warner_say(source->warner, "a file before %s: %s", source->path, warning);
        return;
    }
    const char *position = span_find(source->text, name);
    if (position)
        source_file_warn(source, position, warning);
    else
        warner_say(source->warner, "%s: %s", source->path, warning);
}

static struct error *load_bytes(const char *path, struct strbuf *bytes, const char *name,
                                const struct warner *warner, struct results *results)
{
    AUTO_RESULTS(own);
    AUTO_FREE char *own_name = name_of_file(path);
    struct source_file source = {.path = path, .name = name ? name : own_name, .warner = warner};
    struct loaded loaded = {0};
    TRY(results_parse(&source, bytes, &own, &loaded));
    if (!loaded.format && span_ends(span_of(path), ".prof"))
        return error_new(
            "%s is empty; a program writes its report only as it ends, and not if it is killed",
            path);
    if (!loaded.format)
        return error_new("%s is empty", path);
    warn_of_spelling(&source, &own, results);
    results_merge(results, &own, path);
    return NULL;
}

static struct error *load_file(const char *path, const char *name, const struct warner *warner,
                               struct results *results)
{
    AUTO_STRBUF(bytes);
    TRY(file_read_text(path, &bytes));
    return load_bytes(path, &bytes, name, warner, results);
}

/* With -ddump-to-file, each module's timings are in a file of its own. This joins them. */
static struct error *read_dumped_timings(const char *folder, struct strbuf *text)
{
    AUTO_STRVEC(paths);
    folder_list_files(folder, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (!span_ends(span_of(paths.items[i]), TIMINGS_FILE_ENDING))
            continue;
        AUTO_STRBUF(bytes);
        TRY(file_read_text(paths.items[i], &bytes));
        TRY(error_at(text_decode(&bytes), "%s", paths.items[i]));
        strbuf_add(text, strbuf_span(&bytes));
        strbuf_putc(text, '\n');
    }
    return NULL;
}

/*
 * Each of nofib-run's files is from runs of its own. Times under valgrind are not real ones, and a
 * comparison takes the latest batch, so cachegrind's file is loaded first.
 */
static struct error *load_folder(const char *folder, const char *name, const struct warner *warner,
                                 struct results *results)
{
    static const char *const kinds[] = {"cachegrind", "perf", "run"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        AUTO_FREE char *path = xasprintf("%s/%s.results.tsv", folder, kinds[i]);
        if (path_exists(path)) {
            TRY(load_file(path, NULL, warner, results));
            any = true;
        }
    }
    if (any)
        return NULL;
    AUTO_STRBUF(timings);
    AUTO_FREE char *absolute = path_absolute(folder);
    TRY(read_dumped_timings(folder, &timings));
    if (timings.length)
        return load_bytes(folder, &timings, name ? name : path_base(absolute), warner, results);
    return error_new(
        "%s is a folder with none of nofib-run's run.results.tsv, perf.results.tsv and "
        "cachegrind.results.tsv, and no .dump-timings file",
        folder);
}

struct error *results_load(const char *path, const char *name, const struct warner *warner,
                           struct results *results)
{
    if (path_is_folder(path))
        return load_folder(path, name, warner, results);
    return load_file(path, name, warner, results);
}
