#include "ghc-perf/render/differential.h"

#include "ghc-perf/base/json.h"
#include "ghc-perf/results/units.h"
#include "render/page.h"

static json_t *graph_data(const struct side_profile *side)
{
    json_t *data = flamegraph_data_to_compare(&side->entry);
    json_object_set_new(data, "name", json_text(side->side_name));
    json_object_set_new(data, "scale", json_figure(1 / side->runs));
    return data;
}

/* Says how much one run of SIDE has, as in "1.2 s of CPU time in old.json". */
static char *total_text(const struct side_profile *side)
{
    const struct profile *profile = &side->entry.profile;
    const struct weight_unit_info *unit = profile_unit(profile);
    AUTO_FREE char *total = human_value(profile_total_weight(profile) / side->runs, unit->shown_as);
    return xasprintf("%s %s in %s", total, unit->caption, side->side_name);
}

void differential_render(struct strbuf *out, const struct profile_pair *pair)
{
    AUTO_FREE char *before = total_text(&pair->base);
    AUTO_FREE char *after = total_text(&pair->new);
    AUTO_FREE char *summary = xasprintf("One run has %s, and %s.", before, after);
    json_t *data = json_pack("{so s[oo] s[oo]}", "summary", json_text(summary), "sides",
                             json_text(pair->base.side_name), json_text(pair->new.side_name),
                             "sampled", graph_data(&pair->base), graph_data(&pair->new));
    static const char *const empty_lists[] = {"warnings", "findings", "functions", "classes",
                                              "allocators"};
    for (size_t i = 0; i < COUNT_OF(empty_lists); i++)
        json_object_set_new(data, empty_lists[i], json_array());
    page_render(out, "How the profiles differ", SCRIPT_FLAMEGRAPH | SCRIPT_EXPLANATION, data);
}
