/* Reads GHC's .prof files, as a profile of time and one of allocation. ghc/trace/ parses them. */
#include "ghc-perf/ghc/trace/cost_centres.h"

#include <math.h>

#include "formats/import.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"

/* Rounding may leave this share of a profile unlisted without a warning. */
#define NOTABLE_SHARE 0.02

static void add_total(struct results *results, const char *benchmark, const char *name,
                      double value)
{
    results_add(results, results_label_of(results, benchmark, PATH_COST_CENTRES, name),
                number_real(value));
}

static double seconds_of(const struct prof_report *report, double ticks)
{
    return round(ticks * report->tick_seconds * 1e9) / 1e9;
}

/* The runtime's own costs are kept apart, so that every form of the report gives the same total. */
static void add_totals(const struct prof_report *report, const char *name, struct results *results)
{
    double runtime_ticks = prof_report_runtime_cost(report, CENTRE_TICKS);
    double runtime_bytes = prof_report_runtime_cost(report, CENTRE_BYTES);
    /* +RTS -V0 stops the timer, and so no time is measured. */
    if (report->tick_seconds > 0)
        add_total(results, name, "tick_seconds",
                  seconds_of(report, report->totals[CENTRE_TICKS] - runtime_ticks));
    add_total(results, name, "alloc_bytes", report->totals[CENTRE_BYTES] - runtime_bytes);
    if (report->tick_seconds > 0 && runtime_ticks + runtime_bytes > 0)
        add_total(results, name, "runtime_tick_seconds", seconds_of(report, runtime_ticks));
    if (runtime_ticks + runtime_bytes > 0)
        add_total(results, name, "runtime_alloc_bytes", runtime_bytes);
    add_total(results, name, "capabilities", report->capabilities);
}

static void add_context(const struct source_file *source, const struct prof_report *report,
                        struct results *results)
{
    AUTO_FREE char *command = report->command.count ? words_quote(report->command.items) : NULL;
    AUTO_FREE char *flags = report->rts_flags.count ? words_quote(report->rts_flags.items) : NULL;
    results_add_context(results, source->name, KEY_SOURCE_FILE, source->path);
    results_add_context(results, source->name, KEY_COMMAND, command);
    results_add_context(results, source->name, KEY_RTS_FLAGS, flags);
    results_add_context(results, source->name, KEY_COST_CENTRES,
                        report->is_rounded ? COST_CENTRES_ROUNDED : COST_CENTRES_EXACT);
}

static struct error *add_report(struct source_file *source, const struct prof_report *report,
                                struct results *results)
{
    import_open_batch(source, results, source->name);
    add_context(source, report, results);
    results_open_round(results, source->name, 1);
    add_totals(report, source->name, results);
    double unlisted_share = 0;
    for (unsigned cost = 0; cost < CENTRE_COSTS; cost++) {
        AUTO(profile_deinit) struct profile profile = {0};
        TRY(error_at(prof_report_profile(report, cost, &profile), "%s", source->path));
        double total = profile_total_weight(&profile);
        if (total <= 0)
            continue;
        profile_save(&profile, source->name, results);
        unlisted_share = fmax(unlisted_share, profile_unlisted_weight(&profile) / total);
    }
    if (report->lacks_callers)
        warner_say(source->warner,
                   "%s: the tree of stacks is cut short, so the first table is used, which has no "
                   "callers",
                   source->path);
    else if (unlisted_share > (report->is_rounded ? NOTABLE_SHARE : 0))
        warner_say(source->warner, "%s: %.1f%% of the profile is in no row, and is shown as %s; %s",
                   source->path, 100 * unlisted_share, frame_marker_text(FRAME_UNLISTED),
                   report->is_rounded ? "rows were left out or rounded to 0.0, which the whole "
                                        "report of +RTS -P avoids"
                                      : "was the file cut short?");
    return NULL;
}

static bool recognise_text(struct span text)
{
    return is_prof_text(text) && !import_has_rts_report(text);
}

static struct error *read_plain_text(struct source_file *source, struct results *results)
{
    AUTO(prof_report_deinit) struct prof_report report = {0};
    struct error *error = prof_report_read_text(&report, source->text);
    TRY(source_file_error(source, report.fault, error));
    return add_report(source, &report, results);
}

static struct error *read_text(struct source_file *source, struct results *results)
{
    return import_pasted(source, results, read_plain_text);
}

const struct format prof_format = {
    .name = "prof",
    .is_found_amid_text = true,
    .description = "a cost-centre profile (.prof)",
    .recognise = recognise_text,
    .read = read_text,
};

static struct error *read_json(struct source_file *source, struct results *results)
{
    AUTO(prof_report_deinit) struct prof_report report = {0};
    TRY(prof_report_read_json(&report, source->path, source->text));
    return add_report(source, &report, results);
}

const struct format prof_json_format = {
    .name = "prof-json",
    .description = "the JSON of +RTS -pj",
    .recognise = is_prof_json,
    .read = read_json,
};
