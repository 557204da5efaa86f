/* A profile for scripts. docs/profile.md lists the keys. */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/render/profile.h"

static json_t *entry_json(const char *name, double weight, double all)
{
    return json_pack("{so so so}", "name", json_text(name), "value", json_figure(weight), "share",
                     json_figure(weight / all));
}

static json_t *tally_json(const struct tally *tally, double all)
{
    AUTO_FREE uint32_t *order = tally_order(tally);
    json_t *list = json_array();
    for (size_t i = 0; i < tally->weights.count; i++)
        json_array_append_new(list, entry_json(interner_text(&tally->names, order[i]),
                                               tally->weights.items[order[i]], all));
    return list;
}

static json_t *activities_json(const struct profile *profile, const struct profile_totals *totals)
{
    json_t *list = json_array();
    for (unsigned activity = 0; profile->has_activities && activity < ACTIVITIES; activity++) {
        if (totals->activities[activity] <= 0)
            continue;
        json_t *entry =
            entry_json(activity_name(activity), totals->activities[activity], totals->all);
        json_object_set_new(
            entry, "error",
            json_figure(profile_share_error(profile, totals->activities[activity] / totals->all)));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *functions_json(const struct profile_totals *totals)
{
    AUTO_FREE uint32_t *order = tally_order(&totals->total);
    json_t *list = json_array();
    for (size_t i = 0; i < totals->total.weights.count; i++) {
        const char *name = interner_text(&totals->total.names, order[i]);
        json_array_append_new(list, json_pack("{so so so}", "name", json_text(name), "self",
                                              json_figure(tally_get(&totals->self, name)), "total",
                                              json_figure(totals->total.weights.items[order[i]])));
    }
    return list;
}

static json_t *tree_json(const struct profile *profile, struct call_tree *tree, double all)
{
    json_t *list = json_array();
    for (const struct call_node *node = tree->items; node < tree->items + tree->count; node++) {
        json_t *entry = entry_json(profile_frame(profile, node->frame), node->weight, all);
        json_object_set_new(entry, "depth", json_integer(node->depth));
        json_array_append_new(list, entry);
    }
    call_tree_deinit(tree);
    return list;
}

static void add_trees(json_t *root, const struct profile_view *view, const struct profile *profile,
                      const struct profile_totals *totals)
{
    struct call_tree tree;
    if (view->tree) {
        call_tree_of_callees(&tree, profile, profile_view_least(view, totals->all));
        json_object_set_new(root, "tree", tree_json(profile, &tree, totals->all));
    }
    if (view->callers) {
        call_tree_of_callers(&tree, profile, profile_find_frame(profile, totals, view->callers), 0);
        json_object_set_new(root, "callers", tree_json(profile, &tree, totals->all));
    }
}

json_t *profile_json(const struct profile_view *view, const struct pool_profile *entry)
{
    const struct profile *profile = &entry->profile;
    const struct tally *quality = &profile->tallies[TALLY_QUALITY];
    AUTO(profile_totals_deinit) struct profile_totals totals;
    profile_totals_init(&totals, profile);
    json_t *root = json_pack(
        "{so so so so so so so so so so so so so so}", "event", json_text(profile->event), "total",
        json_figure(totals.all), "samples", json_figure(tally_get(quality, QUALITY_SAMPLES)),
        "lost", json_figure(tally_get(quality, QUALITY_LOST)), "truncated",
        json_figure(totals.truncated), "unnamed", json_figure(tally_get(quality, QUALITY_UNNAMED)),
        "unsampled", json_figure(tally_get(quality, QUALITY_UNSAMPLED)), "rts_gc_share",
        json_figure(pool_gc_share(entry->pool)), "activities", activities_json(profile, &totals),
        "gc_phases", tally_json(&profile->tallies[TALLY_GC_PHASE], totals.all), "functions",
        functions_json(&totals), "modules", tally_json(&profile->tallies[TALLY_MODULE], totals.all),
        "packages", tally_json(&profile->tallies[TALLY_PACKAGE], totals.all), "lines",
        tally_json(&profile->tallies[TALLY_LINE], totals.all));
    double sought = tally_get(quality, QUALITY_IN_HASKELL);
    json_object_set_new(root, "haskell_walked",
                        json_figure(tally_get(quality, QUALITY_WALKED) / sought));
    json_object_set_new(root, "haskell_capped",
                        json_figure(tally_get(quality, QUALITY_CAPPED) / sought));
    add_trees(root, view, profile, &totals);
    return root;
}
