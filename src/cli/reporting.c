#include "ghc-perf/cli/reporting.h"

#include <unistd.h>

#include "ghc-perf/base/text.h"
#include "ghc-perf/cli/console.h"
#include "ghc-perf/render/json.h"
#include "ghc-perf/render/summary.h"

const struct option_spec format_options[] = {
    {"format", 0, "text|markdown|json", option_choice, offsetof(struct report_options, format),
     "the form of the report on stdout"},
    {0},
};

const struct option_spec detail_options[] = {
    {"all", 0, NULL, option_flag, offsetof(struct report_options, all),
     "report every figure, not only the headlines"},
    {0},
};

struct style report_style(const struct report_options *options)
{
    return (struct style){options->format,
                          options->format <= REPORT_TEXT && console_has_colour(STDOUT_FILENO)};
}

struct error *print_summaries(const struct results *results, const struct report_options *options,
                              unsigned parts)
{
    struct summary_view view = {report_style(options), options->all, parts & SUMMARY_FRESH};
    AUTO(pools_deinit) struct pools pools;
    pools_init(&pools, results);
    AUTO_STRBUF(out);
    AUTO_STRVEC(doubts);
    json_auto_t *benchmarks = json_array();
    for (size_t i = 0; i < pools.count; i++) {
        AUTO(summary_deinit) struct summary summary;
        summary_init(&summary, &pools.items[i]);
        if (options->format == REPORT_JSON)
            json_array_append_new(benchmarks, summary_json(&summary));
        else
            summary_render(&out, &view, &summary);
        for (size_t j = 0; j < summary.warnings.count; j++)
            strvec_adopt(&doubts,
                         xasprintf("%s: %s", summary.pool->benchmark, summary.warnings.items[j]));
    }
    if (pools.repeats)
        strvec_adopt(&doubts,
                     xasprintf("%zu of the batches occur%s more than once, and count%s once",
                               pools.repeats, pools.repeats == 1 ? "s" : "",
                               pools.repeats == 1 ? "s" : ""));
    if (options->format == REPORT_JSON)
        json_render(&out, json_pack("{sO}", "benchmarks", benchmarks));
    if (parts & SUMMARY_REPORT)
        TRY(console_print(&out));
    for (size_t i = 0; (parts & SUMMARY_DOUBTS) && i < doubts.count; i++)
        warner_say(&console_warner, "%s", doubts.items[i]);
    return NULL;
}
