/* The report on a heap profile for people. */
#include <math.h>

#include "ghc-perf/render/heap.h"
#include "ghc-perf/results/units.h"
#include "render/heap/notes.h"
#include "render/table.h"

/* How many of each are shown, unless all are asked for. */
enum { TOP_GROWING = 3, TOP_CLASSES = 12, TOP_HELD = 5, TOP_PATHS = 2, TOP_CENSUSES = 8 };
/* The least shares of the heap at which a class is listed, and at which it gets a sentence. */
#define LEAST_LISTED 0.005
#define LEAST_TOLD 0.03
/* Of two censuses that are within this ratio, either may be the described one. */
#define NEAR_TIE 1.05

struct heap_report {
    struct strbuf *out;
    const struct style *style;
    bool all;
    const struct heap_profile *profile;
    const struct heap_census *described;
};

static char *bytes_text(double bytes)
{
    return isnan(bytes) ? xstrdup("") : human_value(bytes, UNIT_BYTES);
}

static char *change_text(double bytes)
{
    AUTO_FREE char *amount = bytes_text(bytes);
    return xasprintf("%s%s", bytes > 0 ? "+" : "", amount);
}

static const struct heap_class *class_at(const struct heap_report *report, struct heap_order order,
                                         size_t index)
{
    return &report->profile->classes.items[order.items[index]];
}

static double share_of(const struct heap_report *report, double bytes)
{
    return bytes / report->described->live_bytes;
}

static void add_heading(const struct heap_report *report, const char *benchmark)
{
    const struct heap_profile *profile = report->profile;
    const struct heap_census *largest = &profile->censuses.items[heap_profile_largest(profile)];
    AUTO_FREE char *live = bytes_text(largest->live_bytes);
    AUTO_FREE char *resident = bytes_text(largest->resident_bytes);
    AUTO_STRBUF(heading);
    strbuf_printf(&heading, "Heap of %s: %s live", benchmark, live);
    if (*resident)
        strbuf_printf(&heading, " and %s resident", resident);
    if (profile->censuses.count == 1)
        strbuf_puts(&heading, " at its one census");
    else
        strbuf_printf(&heading, " at the largest of %zu censuses", profile->censuses.count);
    style_heading(report->out, report->style, heading.data);
    AUTO_FREE char *own = bytes_text(report->described->live_bytes);
    if (equal(own, live))
        return;
    const char *reason =
        ", as one that catches a chain of thunks being evaluated hides what built it";
    bool is_near_tie = largest->live_bytes < NEAR_TIE * report->described->live_bytes;
    style_note(report->out, report->style, "The census of %s at %.2f s is described instead%s.",
               own, report->described->seconds, is_near_tie ? "" : reason);
}

static void add_growth(const struct heap_report *report)
{
    const struct heap_census *baseline = heap_profile_census(report->profile, HEAP_BASELINE);
    if (!baseline)
        return;
    AUTO(heap_order_deinit) struct heap_order order = heap_classes_by_growth(report->profile);
    size_t count = 0;
    while (count < order.count && count < TOP_GROWING &&
           share_of(report, class_at(report, order, count)->growth) >= LEAST_TOLD)
        count++;
    AUTO_FREE char *heading =
        xasprintf("%s from %.2f s to %.2f s", count ? "What grew" : "No class grew much",
                  baseline->seconds, report->described->seconds);
    style_heading(report->out, report->style, heading);
    for (size_t i = 0; i < count; i++) {
        const struct heap_class *class = class_at(report, order, i);
        AUTO_FREE char *growth = change_text(class->growth);
        AUTO_FREE char *holders = heap_growth_holders(class, class->growth, NULL);
        style_note(report->out, report->style, "%s of %s%s.", growth, class->name, holders);
    }
}

static void add_classes(const struct heap_report *report, struct heap_order order)
{
    AUTO_TABLE(table, "lrrrr");
    table_header(&table, "class|live|share|growth");
    table_add(&table, heap_profile_has_paths(report->profile) ? "objects" : "");
    for (size_t i = 0; i < order.count; i++) {
        const struct heap_class *class = class_at(report, order, i);
        if (!report->all && (i == TOP_CLASSES || share_of(report, class->bytes) < LEAST_LISTED))
            break;
        table_add(&table, class->name);
        table_adopt(&table, TONE_STRONG, bytes_text(class->bytes));
        table_printf(&table, "%.1f%%", 100 * share_of(report, class->bytes));
        table_adopt(&table, TONE_PLAIN, change_text(class->growth));
        if (class->count > 0)
            table_printf(&table, "%.0f", class->count);
        table_end_row(&table);
    }
    table_render(report->out, report->style, &table);
}

/* SAID has the effects that have been told, which many paths share. */
static void add_path(const struct heap_report *report, const struct heap_path *path,
                     struct interner *said)
{
    AUTO_FREE char *bytes = bytes_text(path->bytes);
    AUTO_FREE char *holders = heap_path_holders(path);
    AUTO_FREE char *effect = heap_path_effect(path);
    style_note(report->out, report->style, "%s of %s%s.", bytes, path->steps.items[0], holders);
    if (*effect && !interner_has(said, effect))
        style_note(report->out, report->style, "%s", effect);
    interner_add(said, span_of(effect));
}

static void add_holders(const struct heap_report *report, struct heap_order order)
{
    style_heading(report->out, report->style, "What holds it");
    AUTO(interner_deinit) struct interner said = {0};
    for (size_t i = 0; i < order.count && (report->all || i < TOP_HELD); i++) {
        const struct heap_class *class = class_at(report, order, i);
        if (!report->all && i && share_of(report, class->bytes) < LEAST_TOLD)
            break;
        for (size_t j = 0; j < class->paths.count; j++) {
            const struct heap_path *path = &class->paths.items[j];
            if (report->all || !j || (j < TOP_PATHS && share_of(report, path->bytes) >= LEAST_TOLD))
                add_path(report, path, &said);
        }
    }
}

/* Of many censuses, the table has the described one and some that are evenly spaced. */
static void add_censuses(const struct heap_report *report)
{
    const struct heap_profile *profile = report->profile;
    size_t count = profile->censuses.count;
    size_t stride = report->all ? 1 : (count + TOP_CENSUSES - 1) / TOP_CENSUSES;
    AUTO_TABLE(table, "rrr");
    table_header(&table, "census at|live");
    table_add(&table, heap_profile_has_paths(profile) ? "resident" : "");
    for (size_t i = 0; i < count; i++) {
        const struct heap_census *census = &profile->censuses.items[i];
        if ((count - 1 - i) % stride && census != report->described)
            continue;
        table_printf(&table, "%.2f s", census->seconds);
        table_adopt(&table, census == report->described ? TONE_STRONG : TONE_PLAIN,
                    bytes_text(census->live_bytes));
        table_adopt(&table, TONE_PLAIN, bytes_text(census->resident_bytes));
    }
    if (count > 1)
        table_render(report->out, report->style, &table);
}

void heap_render(struct strbuf *out, const struct style *style, bool all, const char *benchmark,
                 const struct heap_profile *profile)
{
    struct heap_report report = {out, style, all, profile,
                                 heap_profile_census(profile, HEAP_DESCRIBED)};
    AUTO(heap_order_deinit) struct heap_order order = heap_classes_by_bytes(profile);
    add_heading(&report, benchmark);
    add_growth(&report);
    add_classes(&report, order);
    if (heap_profile_has_paths(profile))
        add_holders(&report, order);
    add_censuses(&report);
    AUTO_STRVEC(notes);
    heap_notes(profile, &notes);
    for (size_t i = 0; i < notes.count; i++)
        style_note(out, style, "%s", notes.items[i]);
}

void byte_changes_render(struct strbuf *out, const struct style *style, const char *title,
                         const struct byte_changes *changes)
{
    AUTO_TABLE(table, "lrrr");
    table_adopt(&table, TONE_FAINT, xstrdup(title));
    table_header(&table, "base|new|difference");
    for (size_t i = 0; i < changes->count; i++) {
        const struct byte_change *change = &changes->items[i];
        table_add(&table, change->name);
        table_adopt(&table, TONE_PLAIN, bytes_text(change->base));
        table_adopt(&table, TONE_PLAIN, bytes_text(change->new));
        table_adopt(&table, TONE_PLAIN, change_text(change->new - change->base));
    }
    if (changes->count)
        table_render(out, style, &table);
}
