#include "cli/reporting.h"

#include <unistd.h>

#include "cli/console.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/render/flamegraph.h"
#include "ghc-perf/render/heap.h"
#include "ghc-perf/render/profile.h"
#include "ghc-perf/render/summary.h"
#include "ghc-perf/results/context.h"

const struct option_spec format_options[] = {
    {"format", 0, "text|markdown|json", option_choice, offsetof(struct report_options, format),
     "the form of the report on stdout"},
    {0},
};

const struct option_spec page_format_options[] = {
    {"format", 0, "text|markdown|json|html", option_choice, offsetof(struct report_options, format),
     "the form of the report on stdout; html draws the heap and the GC pauses over time"},
    {0},
};

const struct option_spec detail_options[] = {
    {"all", 0, NULL, option_flag, offsetof(struct report_options, all),
     "report every figure, not only the headlines"},
    {0},
};

const struct option_spec view_options[] = {
    {"tree", 0, NULL, option_flag, offsetof(struct report_options, tree),
     "show the profile's call tree"},
    {"callers", 0, "NAME", option_text, offsetof(struct report_options, callers),
     "show who calls the function NAME"},
    {"own", 0, "GLOB", option_list, offsetof(struct report_options, own),
     "take these modules as your own code, in the place of the guess"},
    {"flamegraph", 0, "FILE", option_text, offsetof(struct report_options, flamegraph),
     "write the profile as a flame graph, in one HTML file"},
    {0},
};

struct style report_style(const struct report_options *options)
{
    bool is_text = options->format <= REPORT_TEXT;
    return (struct style){options->format, is_text && console_has_colour(STDOUT_FILENO)};
}

/* The report while it is being made. Nothing is printed until all of it is there. */
struct report {
    const struct report_options *options;
    const struct results *results;
    struct summary_view view;
    struct strbuf text;
    json_t *benchmarks; /* For a report in JSON, or a page. */
    struct strvec warnings;
};

static void report_deinit(struct report *report)
{
    strbuf_deinit(&report->text);
    json_decref(report->benchmarks);
    strvec_deinit(&report->warnings);
}

static struct error *add_pool(struct report *report, const struct pool *pool)
{
    const struct report_options *options = report->options;
    AUTO(pool_profile_deinit) struct pool_profile profile;
    TRY(pool_profile_init(&profile, pool, report->results));
    TRY(pool_profile_check_whole(&profile));
    struct profile_view view = {
        .style = report->view.style,
        .all = options->all,
        .tree = options->tree,
        .callers = options->callers,
        .own = &options->own,
    };
    AUTO(summary_deinit) struct summary summary;
    summary_init(&summary, pool);
    AUTO(heap_profile_deinit) struct heap_profile heap = {0};
    const struct batch *heap_batch = pool_heap_batch(pool);
    if (heap_batch)
        TRY(heap_profile_load(&heap, report->results, heap_batch));
    if (options->format == REPORT_HTML) {
        json_t *data = heap_page_data(pool, heap_batch ? &heap : NULL);
        if (data)
            json_array_append_new(report->benchmarks, data);
    } else if (options->format == REPORT_JSON) {
        json_t *benchmark = summary_json(&summary);
        if (heap_batch)
            json_object_set_new(benchmark, "heap", heap_json(&heap));
        if (pool_has_profile(pool))
            json_object_set_new(benchmark, "profile", profile_json(&view, &profile));
        json_array_append_new(report->benchmarks, benchmark);
    } else {
        if (heap_batch)
            heap_render(&report->text, &view.style, options->all, pool->benchmark, &heap);
        /* A process that was attached to has no runs to summarise. */
        if (!pool_context(pool, KEY_ATTACHED) || options->all)
            summary_render(&report->text, &report->view, &summary);
        if (pool_has_profile(pool))
            profile_render(&report->text, &view, &profile);
    }
    char *missed = heap_batch ? heap_missed_peak(pool, &heap) : NULL;
    if (missed)
        strvec_adopt(&summary.warnings, missed);
    for (size_t i = 0; i < summary.warnings.count; i++)
        strvec_adopt(&report->warnings,
                     xasprintf("%s: %s", pool->benchmark, summary.warnings.items[i]));
    return NULL;
}

static struct error *add_pools(struct report *report, const struct pools *pools)
{
    enum report_format format = report->options->format;
    bool is_brief = !report->options->all && format != REPORT_JSON && format != REPORT_HTML;
    size_t done = 0;
    while (done < pools->count) {
        const struct pool *next = &pools->items[done];
        size_t tabulated = 0;
        if (is_brief)
            tabulated = harness_summaries_render(&report->text, &report->view.style, next,
                                                 pools->count - done);
        if (!tabulated)
            TRY(add_pool(report, next));
        done += tabulated ? tabulated : 1;
    }
    return NULL;
}

/* Fails if a view of stacks was asked for and there are none. Writes the flame graph, if asked. */
static struct error *finish_stack_views(const struct results *results,
                                        const struct report_options *options)
{
    if (!options->flamegraph && !options->tree && !options->callers)
        return NULL;
    AUTO(profiles_deinit) struct profiles profiles;
    TRY(profiles_init(&profiles, results, USE_WHOLE));
    if (!profiles.count)
        return error_new("there are no stack samples to show; take them with 'ghc-perf profile', "
                         "of a program that runs for some milliseconds");
    if (!options->flamegraph)
        return NULL;
    AUTO_STRBUF(page);
    flamegraph_render(&page, &profiles);
    return atomic_file_write(options->flamegraph, strbuf_span(&page));
}

struct error *print_summaries(const struct results *results, const struct report_options *options,
                              unsigned parts)
{
    AUTO(report_deinit)
    struct report report = {
        .options = options,
        .results = results,
        .view = {report_style(options), options->all, parts & SUMMARY_FRESH},
        .benchmarks = json_array(),
    };
    AUTO(pools_deinit) struct pools pools;
    pools_init(&pools, results);
    TRY(add_pools(&report, &pools));
    if (pools.repeats)
        strvec_add(&report.warnings, "some batches occur more than once; each counts once");
    if (options->format == REPORT_JSON)
        json_render(&report.text, json_pack("{sO}", "benchmarks", report.benchmarks));
    if (options->format == REPORT_HTML && !json_array_size(report.benchmarks))
        return error_new(
            "--format html draws a heap profile or GC pauses, and there are none; take "
            "them with 'ghc-perf heap' or --gc-trace");
    if (options->format == REPORT_HTML)
        heap_render_page(&report.text, json_incref(report.benchmarks));

    /* The report is still worth printing if a view of stacks failed. */
    struct error *error = finish_stack_views(results, options);
    if (parts & SUMMARY_REPORT)
        error = error_first(error, console_print(&report.text));
    if (parts & SUMMARY_WARNINGS)
        for (size_t i = 0; i < report.warnings.count; i++)
            warner_say(&console_warner, "%s", report.warnings.items[i]);
    return error;
}
