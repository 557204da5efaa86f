/* speedscope's own format, with one "sampled" profile for each of ours. */
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"

/* Its frames follow those of the earlier profiles in the shared list. */
static json_t *sampled_profile(const struct pool_profile *entry, json_t *frames)
{
    const struct profile *profile = &entry->profile;
    json_int_t first = (json_int_t)json_array_size(frames);
    for (uint32_t frame = 0; frame < profile->frames.entries.count; frame++)
        json_array_append_new(frames,
                              json_pack("{so}", "name", json_text(profile_frame(profile, frame))));
    json_t *samples = json_array();
    json_t *weights = json_array();
    double total = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        json_t *sample = json_array();
        for (size_t depth = 0; depth < stack.depth; depth++)
            json_array_append_new(sample, json_integer(first + stack.frames[depth]));
        json_array_append_new(samples, sample);
        json_array_append_new(weights, json_figure(stack.weight));
        total += stack.weight;
    }
    return json_pack("{ss so ss si so so so}", "type", "sampled", "name",
                     json_text(entry->pool->benchmark), "unit", profile->event ? "none" : "seconds",
                     "startValue", 0, "endValue", json_figure(total), "samples", samples, "weights",
                     weights);
}

static void speedscope_write(const struct results *results, FILE *out)
{
    AUTO(profiles_deinit) struct profiles profiles;
    profiles_init(&profiles, results);
    json_t *frames = json_array();
    json_t *list = json_array();
    for (size_t i = 0; i < profiles.count; i++)
        json_array_append_new(list, sampled_profile(&profiles.items[i], frames));
    json_auto_t *root = json_pack("{ss ss s{so} so}", "$schema",
                                  "https://www.speedscope.app/file-format-schema.json", "exporter",
                                  PACKAGE_STRING, "shared", "frames", frames, "profiles", list);
    json_dumpf(root, out, JSON_COMPACT);
    fputc('\n', out);
}

const struct format speedscope_format = {
    .name = "speedscope",
    .write = speedscope_write,
    .check = profiles_check,
};
