#include "cli/saving.h"

#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/load.h"

static struct error *set_format(const struct option_spec *spec, const char *value, void *field)
{
    return format_named(value, field);
}

const struct option_spec destination_options[] = {
    {"output", 'o', "FILE", option_text, offsetof(struct destination, path),
     "save the results in FILE: JSON or CSV by its extension, else TSV; - is stdout"},
    {"append", 'a', NULL, option_flag, offsetof(struct destination, append),
     "add to the results that FILE holds"},
    {"to", 0, "json|tsv|csv|folded|speedscope|pprof|lnt|codespeed|gipeda", set_format,
     offsetof(struct destination, format),
     "save in this format, whatever the extension; the last six are exports, for convert"},
    {0},
};

/* -o is also how one names a compiler's output, and an easy slip before a program's arguments. */
static struct error *check_replaced(const char *path, char *const *words)
{
    bool named = false;
    for (; words && *words; words++)
        named = named || (path_exists(path) && path_same_file(path, *words));
    AUTO(elf_file_close) struct elf_file file = {0};
    AUTO_RESULTS(results);
    if (atomic_file_is_direct(path))
        return NULL;
    if (elf_file_open(path, &file) || (named && failed(results_load(path, NULL, NULL, &results))))
        return error_new(
            "%s is %s, and would be overwritten by the results; give --output another file", path,
            named ? "named in the command" : "a program");
    return NULL;
}

struct error *check_page_is_ours(const char *path)
{
    AUTO_STRBUF(text);
    if (atomic_file_is_direct(path) || failed(file_read(path, &text)) || !text.length ||
        span_find(span_head(strbuf_span(&text), 1024), "content=\"ghc-perf\""))
        return NULL;
    return error_new("%s is not a page of ours, and would be overwritten; choose another place",
                     path);
}

struct error *check_paths(const struct plan *plan, const char *program, char *const *words,
                          const struct destination *destination, const char *page)
{
    TRY(plan_check_files(plan, program, destination->path, page));
    if (page)
        TRY(error_first(atomic_file_check(page), check_page_is_ours(page)));
    if (!destination->path)
        return NULL;
    if (destination->format && !destination->format->lossless)
        return error_new("--to %s would lose most of what is measured; save the results, then "
                         "export them with 'ghc-perf convert'",
                         destination->format->name);
    TRY(check_replaced(destination->path, words));
    return destination_check(destination);
}

bool has_figures(const struct results *results)
{
    for (size_t i = 0; i < results->samples.count; i++)
        if (starts_with(sample_label(results, &results->samples.items[i])->metric, "run//") ||
            strstr(sample_label(results, &results->samples.items[i])->metric, "//stack//"))
            return true;
    return false;
}

/* Good results must not be lost to a batch of failures, nor stay where they would pass for new
 * ones. */
static struct error *keep_earlier(const char *path)
{
    AUTO_RESULTS(earlier);
    if (atomic_file_is_direct(path) || failed(results_load(path, NULL, NULL, &earlier)) ||
        !has_figures(&earlier))
        return NULL;
    AUTO_FREE char *old = xasprintf("%s.old", path);
    TRY(destination_save(&(struct destination){old, format_of_path(path)}, &earlier, NULL));
    console_say("no run succeeded; the results that %s held are kept in %s", path, old);
    return NULL;
}

struct error *save_measurements(const struct destination *destination,
                                const struct results *results)
{
    if (!destination->append && !has_figures(results))
        TRY(keep_earlier(destination->path));
    struct error *error = destination_save(destination, results, &console_warner);
    AUTO_FREE char *rescued = error ? results_rescue(results) : NULL;
    return rescued ? error_hint(error, "the results are saved in %s instead", rescued) : error;
}
