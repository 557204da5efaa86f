/* The report on a profile as JSON, for scripts. docs/profile.md lists the keys. */
#include "ghc-perf/base/json.h"

#include <math.h>

#include "render/profile/report.h"

static json_t *entry_json(const struct profile_report *report, const char *name, double weight)
{
    return json_pack("{so so so}", "name", json_text(name), "value", json_figure(weight), "share",
                     json_figure(weight / report->totals.all));
}

static json_t *tally_json(const struct profile_report *report, const struct tally *tally)
{
    AUTO_FREE uint32_t *order = tally_order(tally);
    json_t *list = json_array();
    for (size_t i = 0; i < tally->weights.count; i++) {
        const char *name = interner_text(&tally->names, order[i]);
        json_array_append_new(list, entry_json(report, name, tally->weights.items[order[i]]));
    }
    return list;
}

static json_t *activities_json(const struct profile_report *report)
{
    json_t *list = json_array();
    if (!report->profile->has_activities)
        return list;
    for (unsigned activity = 0; activity < ACTIVITIES; activity++) {
        double weight = report->totals.activities[activity];
        if (weight <= 0)
            continue;
        double error = profile_share_error(report->profile, weight / report->totals.all);
        json_t *entry = entry_json(report, activity_name(activity), weight);
        json_object_set_new(entry, "error", json_figure(error));
        json_array_append_new(list, entry);
    }
    return list;
}

static void set_place(json_t *entry, struct place place)
{
    json_object_set_new(entry, "file", json_text(place.file));
    json_object_set_new(entry, "line", place.file ? json_integer(place.line) : json_null());
}

static json_t *function_json(const struct profile_report *report, const char *name)
{
    uint32_t frame = interner_find(&report->profile->frames.texts, span_of(name));
    const struct frame *function = profile_frame(report->profile, frame);
    json_t *entry = json_object();
    json_object_set_new(entry, "name", json_text(name));
    json_object_set_new(entry, "self", json_figure(tally_get(&report->totals.self, name)));
    json_object_set_new(entry, "total", json_figure(tally_get(&report->totals.total, name)));
    set_place(entry, function->place);
    AUTO_FREE char *source = NULL;
    if (function->origin.kind == ORIGIN_SOURCE)
        source = frame_text_across_builds(function, true);
    json_object_set_new(entry, "source", json_text(source));
    return entry;
}

static json_t *own_function_json(const struct profile_report *report,
                                 const struct own_function *function)
{
    const struct frame *frame = profile_frame(&report->by_origin, function->frame);
    AUTO_FREE char *name = frame_text_without_place(frame);
    json_t *activities = json_object();
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        if (function->activities[activity] > 0)
            json_object_set_new(activities, activity_name(activity),
                                json_figure(function->activities[activity]));
    json_t *entry =
        json_pack("{so so sb so}", "name", json_text(name), "total", json_figure(function->total),
                  "named", frame->origin.kind == ORIGIN_SOURCE, "activities", activities);
    set_place(entry, frame->place);
    return entry;
}

static json_t *own_json(const struct profile_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->own.functions.count; i++)
        json_array_append_new(list, own_function_json(report, &report->own.functions.items[i]));
    return list;
}

static json_t *functions_json(const struct profile_report *report)
{
    const struct tally *totals = &report->totals.total;
    AUTO_FREE uint32_t *order = tally_order(totals);
    json_t *list = json_array();
    for (size_t i = 0; i < totals->weights.count; i++)
        json_array_append_new(list, function_json(report, interner_text(&totals->names, order[i])));
    return list;
}

static json_t *tree_json(const struct profile_report *report, const struct profile *profile,
                         const struct call_tree *tree)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->items[i];
        const char *name = profile_frame_text(profile, node->frame);
        json_t *entry = entry_json(report, name, node->weight);
        json_object_set_new(entry, "depth", json_integer(node->depth));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *callees_json(const struct profile_report *report)
{
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callees(&tree, report->profile, profile_report_least(report, report->totals.all));
    return tree_json(report, report->profile, &tree);
}

/*
 * A function of the source may be in many pieces, so its name is looked for among the origins
 * first.
 */
static json_t *callers_json(const struct profile_report *report)
{
    const struct profile *profile = &report->by_origin;
    AUTO(profile_totals_deinit) struct profile_totals totals;
    profile_totals_init(&totals, profile);
    uint32_t frame = profile_find_frame(profile, &totals, report->view->callers);
    if (frame == NOT_INTERNED) {
        profile = report->stored;
        frame = profile_find_frame(profile, &report->totals, report->view->callers);
    }
    AUTO(call_tree_deinit) struct call_tree tree;
    call_tree_of_callers(&tree, profile, frame, 0);
    return tree_json(report, profile, &tree);
}

/* Seconds are of CPU time unless an event says otherwise. */
static const char *event_of(const struct profile *profile)
{
    if (profile->unit == WEIGHT_WALL)
        return "wall";
    return profile->unit == WEIGHT_TICKS ? "ticks" : profile->event;
}

json_t *profile_json(const struct profile_view *view, const struct pool_profile *entry)
{
    AUTO(profile_report_deinit) struct profile_report report;
    profile_report_init(&report, view, entry, true);
    const double *quality = report.profile->quality;
    const struct tally *breakdowns = report.profile->breakdowns;
    json_t *root = json_object();
    json_object_set_new(root, "event", json_text(event_of(report.profile)));
    json_object_set_new(root, "unit", json_text(profile_unit(report.profile)->name));
    json_object_set_new(root, "total", json_figure(report.totals.all));
    json_object_set_new(root, "samples", json_figure(quality[QUALITY_SAMPLES]));
    json_object_set_new(root, "effective_samples",
                        json_figure(profile_effective_samples(report.profile)));
    json_object_set_new(root, "lost", json_figure(quality[QUALITY_LOST]));
    double held = report.profile->has_quality[QUALITY_HELD] ? quality[QUALITY_HELD] : NAN;
    json_object_set_new(root, "held_seconds", json_figure(held));
    json_object_set_new(root, "truncated", json_figure(report.totals.truncated));
    json_object_set_new(root, "unnamed", json_figure(quality[QUALITY_UNNAMED]));
    json_object_set_new(root, "unsampled", json_figure(quality[QUALITY_UNSAMPLED]));
    json_object_set_new(root, "rts_gc_share", json_figure(pool_gc_share(report.pool)));
    json_object_set_new(root, "activities", activities_json(&report));
    json_object_set_new(root, "gc_phases", tally_json(&report, &breakdowns[BY_GC_PHASE]));
    json_object_set_new(root, "own", own_json(&report));
    json_object_set_new(root, "module_totals", tally_json(&report, &report.module_totals));
    json_object_set_new(root, "functions", functions_json(&report));
    json_object_set_new(root, "modules", tally_json(&report, &breakdowns[BY_MODULE]));
    json_object_set_new(root, "packages", tally_json(&report, &breakdowns[BY_PACKAGE]));
    json_object_set_new(root, "programs", tally_json(&report, &breakdowns[BY_PROGRAM]));
    json_object_set_new(root, "lines", tally_json(&report, &breakdowns[BY_LINE]));
    /* Where no Haskell stack was sought, these two shares are NaN, which becomes null. */
    double sought = quality[QUALITY_IN_HASKELL];
    json_object_set_new(root, "haskell_walked", json_figure(quality[QUALITY_WALKED] / sought));
    json_object_set_new(root, "haskell_capped", json_figure(quality[QUALITY_CAPPED] / sought));
    if (view->tree)
        json_object_set_new(root, "tree", callees_json(&report));
    if (view->callers)
        json_object_set_new(root, "callers", callers_json(&report));
    return root;
}
