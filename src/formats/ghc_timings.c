/* Reads what GHC printed or wrote under -ddump-timings, as one run of the compiler. */
#include "formats/import.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/ghc/trace/timings.h"
#include "ghc-perf/results/context.h"

static bool recognise(struct span text)
{
    AUTO(timings_deinit) struct timings timings = {0};
    timings_add_text(&timings, text);
    return timings.figures.weights.count > 0;
}

static struct error *read_timings(struct source_file *source, struct results *results)
{
    AUTO(timings_deinit) struct timings timings = {0};
    struct span rest = source->text;
    for (struct span line; span_line(&rest, &line);) {
        bool is_timing = timings_add_line(&timings, line);
        /* To pass over such a line would leave its phase too cheap. */
        if (!is_timing && timing_is_begun(line))
            return source_file_error(
                source, line.data,
                error_new("expected a timing such as 'Parser [Main]: alloc=1024 time=1.5'"));
    }
    import_open_batch(source, results, source->name);
    results_add_context(results, source->name, KEY_SOURCE_FILE, source->path);
    results_add_context(results, source->name, KEY_PROGRAM_KIND, KIND_COMPILER);
    /* Files lack the phases of no module, and writing them makes others dearer. */
    bool is_dumped =
        path_is_folder(source->path) || span_ends(span_of(source->path), TIMINGS_FILE_ENDING);
    results_add_context(results, source->name, KEY_GHC_TIMINGS,
                        is_dumped ? TO_FILE_FLAG : TIMINGS_FLAG);
    results_open_round(results, source->name, 1);
    timings_save(&timings, source->name, results);
    return NULL;
}

const struct format ghc_timings_format = {
    .name = "ghc-timings",
    .is_found_amid_text = true,
    .description = "the output of ghc -ddump-timings",
    .recognise = recognise,
    .read = read_timings,
};
