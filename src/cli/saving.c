#include "cli/saving.h"

#include "cli/console.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/results/profile/profile.h"

static struct error *set_format(const struct option_spec *spec, const char *value, void *field)
{
    return format_named(value, field);
}

static char *list_formats(void)
{
    return format_names("|");
}

const struct option_spec output_options[] = {
    {"output", 'o', "FILE", option_text, offsetof(struct destination, path),
     "save the results in FILE: JSON or CSV by its extension, else TSV; - is stdout"},
    {0},
};

const struct option_spec saving_options[] = {
    {"append", 'a', NULL, option_flag, offsetof(struct destination, append),
     "add to the results that FILE holds"},
    {"to", 0, "FORMAT", set_format, offsetof(struct destination, format),
     "save in this format, whatever the extension; all but json, tsv and csv are exports, for "
     "convert",
     .list_choices = list_formats},
    {0},
};

static bool is_named_in(const struct invocation *invocation, const char *path)
{
    if (!invocation || !path_exists(path))
        return false;
    for (size_t i = 0; i < invocation->words.count; i++)
        if (path_same_file(path, invocation->words.items[i]))
            return true;
    return false;
}

/*
 * Refuses to save results over a program, or over a file that the command names. A compiler's
 * output is named by -o too, so it is easy to give us an -o that was meant for the measured
 * program.
 */
static struct error *check_replaced(const char *path, const struct invocation *invocation)
{
    if (atomic_file_is_direct(path))
        return NULL;
    bool named = is_named_in(invocation, path);
    AUTO(elf_file_close) struct elf_file file = {0};
    AUTO_RESULTS(results);
    if (elf_file_open(path, &file) || (named && failed(results_load(path, NULL, NULL, &results))))
        return error_new(
            "%s is %s, and would be overwritten by the results; give --output another file", path,
            named ? "named in the command" : "a program");
    return NULL;
}

struct error *check_page_is_ours(const char *path)
{
    enum { HEAD_SIZE = 1024 }; /* Our pages name their generator within this many bytes. */
    AUTO_STRBUF(text);
    if (atomic_file_is_direct(path) || failed(file_read(path, &text)) || !text.length ||
        span_find(span_head(strbuf_span(&text), HEAD_SIZE), "content=\"ghc-perf\""))
        return NULL;
    return error_new("%s is not a page of ours, and would be overwritten; choose another place",
                     path);
}

struct error *check_paths(const struct plan *plan, const struct invocation *invocation,
                          const struct destination *destination, const char *page)
{
    struct other_files others = {.program = invocation ? invocation->path : NULL,
                                 .results = destination->path,
                                 .flamegraph = page};
    TRY(plan_check_files(plan, NULL, others));
    if (page)
        TRY(error_first(atomic_file_check(page), check_page_is_ours(page)));
    if (!destination->path)
        return NULL;
    if (destination->format && !destination->format->lossless)
        return error_new("--to %s would lose most of what is measured; save the results, then "
                         "export them with 'ghc-perf convert'",
                         destination->format->name);
    TRY(check_replaced(destination->path, invocation));
    return destination_check(destination);
}

bool has_figures(const struct results *results)
{
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (metric_is_of_a_run(label->metric) || profile_label_is_stack(label))
            return true;
    }
    return false;
}

/*
 * When every run has failed, the good results in PATH are copied to PATH.old. They must not be
 * lost, but nor may they stay in PATH, where they would pass for new ones.
 */
static struct error *keep_earlier(const char *path)
{
    AUTO_RESULTS(earlier);
    if (atomic_file_is_direct(path) || failed(results_load(path, NULL, NULL, &earlier)) ||
        !has_figures(&earlier))
        return NULL;
    AUTO_FREE char *old = xasprintf("%s.old", path);
    TRY(destination_save(&(struct destination){.path = old, .format = format_of_path(path)},
                         &earlier, NULL));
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
