/* The sentences of the report on a profile, which say how far its figures can be trusted. */
#include <math.h>

#include "ghc-perf/results/units.h"
#include "render/profile/report.h"

/* With fewer samples than this, the report asks for more. */
enum { FEW_SAMPLES = 100 };
/* A share of the profile that is worth a note. */
#define NOTABLE_SHARE 0.05
/* When the runtime knows of less than this share, the note on GC says what it leaves out. */
#define NEARLY_ALL 0.98

/* Names the activities that make up our share of GC. */
static void name_gc_activities(struct strbuf *out, const double *activities)
{
    if (activities[ACTIVITY_RUNTIME] > 0)
        strbuf_puts(out, "runtime");
    else if (activities[ACTIVITY_GC_WAIT] > 0)
        strbuf_puts(out, "gc and gc-wait");
    else
        strbuf_puts(out, "gc");
    if (activities[ACTIVITY_SANITY] > 0)
        strbuf_puts(out, " and sanity");
}

static void compare_gc_shares(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    const double *activities = report->totals.activities;
    /* The runtime knows nothing of other programs, nor of its own loading. */
    double known = report->totals.all - report->profile->quality[QUALITY_OTHER_PROGRAMS] -
                   activities[ACTIVITY_STARTUP];
    /* It counts its sanity checks as GC. */
    double gc = activities[ACTIVITY_GC] + activities[ACTIVITY_GC_WAIT] +
                activities[ACTIVITY_RUNTIME] + activities[ACTIVITY_SANITY];
    double our_share = gc / known;
    double rts_share = pool_gc_share(report->pool);
    if (!isfinite(rts_share))
        return;

    AUTO_STRBUF(what);
    name_gc_activities(&what, activities);
    if (known < NEARLY_ALL * report->totals.all)
        strbuf_puts(&what, ", leaving out start-up and other programs");
    if (known > 0)
        style_note(out, style, "The RTS's own GC share is %.1f%%, beside %.1f%% here for %s.",
                   100 * rts_share, 100 * our_share, what.data);

    double tolerance = NOTABLE_SHARE + profile_share_error(report->profile, rts_share);
    if (activities[ACTIVITY_RUNTIME] > 0 && fabs(our_share - rts_share) > tolerance) {
        const char *reason = "without symbols, some of it passes for 'mutator' or 'kernel'";
        if (our_share > rts_share)
            reason = "the rest of 'runtime' is the scheduler, the interpreter or the linker";
        style_note(out, style, "Trust the RTS on GC: %s.", reason);
    }
}

/* The two totals are found independently, so this checks the sampling. */
static void compare_allocation(struct strbuf *out, const struct profile_report *report)
{
    double own = pool_sum(report->pool, METRIC_ALLOCATED);
    if (own > 0) {
        AUTO_FREE char *theirs = human_value(own, UNIT_BYTES);
        AUTO_FREE char *ours = human_value(report->totals.all, UNIT_BYTES);
        style_note(out, &report->view->style,
                   "The RTS's own total is %s, beside %s here (%+.1f%%).", theirs, ours,
                   100 * (report->totals.all / own - 1));
    }
    if (profile_misses_total(report->stored, own))
        style_note(out, &report->view->style,
                   "Do not trust these shares: the samples differ from the RTS's count by more "
                   "than chance. The usual causes are a forked child, which the RTS leaves out; a "
                   "rush of large objects; a loop that allocates over 4 KiB in each step; compact "
                   "regions; and a short run of several capabilities on a busy machine.");
}

void profile_add_activity_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    if (report->totals.activities[ACTIVITY_RUNTIME] > 0)
        style_note(
            out, style,
            "The runtime has no symbols here, so its GC, scheduler and all else are 'runtime'.");
    if (profile_unit(report->profile)->is_cpu_time)
        compare_gc_shares(out, report);
    if (report->profile->unit == WEIGHT_BYTES)
        compare_allocation(out, report);
    if (report->totals.activities[ACTIVITY_SANITY] > 0)
        style_note(out, style,
                   "'sanity' is the debug runtime checking itself, mostly within the RTS's GC "
                   "share. A normal build has none.");
}

/* Says how many callers were found, or how to find more. */
static void add_caller_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    const double *quality = report->profile->quality;
    double in_haskell = quality[QUALITY_IN_HASKELL];
    if (in_haskell > 0) {
        /* It is rounded down, so that 100.0% means every stack. */
        static const double rounding_error = 1e-6;
        double walked_per_mille =
            floor(1000 * quality[QUALITY_WALKED] / in_haskell + rounding_error);
        style_note(out, style,
                   "The Haskell stack was walked for %.1f%% of the %s in or under Haskell code; "
                   "%.1f%% hit the cap on depth.",
                   walked_per_mille / 10, profile_unit(report->profile)->column,
                   100 * quality[QUALITY_CAPPED] / in_haskell);
        return;
    }
    if (report->totals.haskell_callers > 0 && profile_unit(report->profile)->is_cpu_time)
        style_note(out, style, "--haskell-stacks names the callers of Haskell code.");
    if (profile_report_percent(report, report->totals.truncated) >= 100 * NOTABLE_SHARE)
        style_note(out, style,
                   "A larger --stack-size may reach the callers of the truncated stacks.");
}

/* Release 0.1.0 did not record this. */
static void add_cost_note(struct strbuf *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    const struct style *style = &report->view->style;
    double held = profile->quality[QUALITY_HELD];
    if (!profile->has_quality[QUALITY_HELD])
        return;
    if (held <= 0) {
        style_note(out, style, "Sampling held the program for 0 s: it was never stopped.");
        return;
    }
    AUTO_FREE char *amount = human_value(held, UNIT_SECONDS);
    AUTO_STRBUF(share);
    if (profile_unit(profile)->is_cpu_time && report->totals.all > 0)
        strbuf_printf(&share, ", which is %.1f%% of its CPU time",
                      profile_report_percent(report, held));
    style_note(out, style, "Sampling held the program for %s, summed over its threads%s.", amount,
               strbuf_text(&share));
}

void profile_add_quality_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    const double *quality = report->profile->quality;
    style_note(out, style,
               "%.0f samples lost; %.1f%% in truncated stacks; %.1f%% in code with no name.",
               quality[QUALITY_LOST], profile_report_percent(report, report->totals.truncated),
               profile_report_percent(report, quality[QUALITY_UNNAMED]));
    add_cost_note(out, report);
    add_caller_notes(out, report);
    if (quality[QUALITY_UNSAMPLED] > NOTABLE_SHARE * report->totals.all) {
        AUTO_FREE char *amount = profile_amount(report->profile, quality[QUALITY_UNSAMPLED]);
        const char *causes =
            report->profile->unit == WEIGHT_BYTES
                ? ""
                : ": lost samples, threads too brief to be hit, or time that a hypervisor took";
        style_note(out, style,
                   "%s more was counted but not sampled, and is in none of these figures%s.",
                   amount, causes);
    }
    double effective = profile_effective_samples(report->profile);
    if (effective < FEW_SAMPLES && report->profile->unit == WEIGHT_WALL)
        style_note(out, style,
                   "The shares rest on about %.0f samples. So few say little; sample for longer. "
                   "With many threads, samples are taken less often than -F asks.",
                   effective);
    else if (effective < FEW_SAMPLES)
        style_note(out, style, "So few samples say little; add runs with -r, or raise -F.");
    if (pool_context(report->pool, KEY_FAILED_RUN) || pool_context(report->pool, KEY_INTERRUPTED))
        style_note(out, style, "The samples of failed and interrupted runs are included.");
}

static void add_tick_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    double ticks = report->profile->quality[QUALITY_SAMPLES];
    double capabilities = pool_mean(report->pool, PATH_COST_CENTRES "//capabilities");
    style_note(out, style,
               "These are %.0f ticks of the profiler's timer, which are neither CPU time nor wall "
               "time. --on allocation shows the bytes.",
               ticks);
    if (capabilities > 1)
        style_note(out, style,
                   "They are summed over %.0f capabilities; the file's 'total time' is that sum "
                   "divided by %.0f.",
                   capabilities, capabilities);
    if (ticks < FEW_SAMPLES)
        style_note(out, style, "So few ticks say little; profile a longer run.");
}

void profile_add_centre_notes(struct strbuf *out, const struct profile_report *report)
{
    const struct style *style = &report->view->style;
    if (report->profile->unit == WEIGHT_TICKS)
        add_tick_notes(out, report);
    if (pool_column(report->pool, PATH_COST_CENTRES "//runtime_alloc_bytes"))
        style_note(out, style,
                   "The profile includes the runtime's own cost centres, such as GC, IDLE and "
                   "OVERHEAD_of, which +RTS -p leaves out.");
    if (equal_or_null(pool_context(report->pool, KEY_COST_CENTRES), COST_CENTRES_ROUNDED))
        style_note(out, style,
                   "The file has percentages with one decimal; +RTS -P gives exact figures.");
    style_note(out, style,
               "A profiling build is optimised differently; 'ghc-perf profile' needs none.");
}
