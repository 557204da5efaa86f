/* Writes speedscope's own format, with one "sampled" profile for each of ours. */
#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/json.h"
#include "ghc-perf/formats/format.h"

/* All profiles share one list of FRAMES. This adds the profile's own to the end of it. */
static json_t *sampled_profile(const struct pool_profile *entry, json_t *frames)
{
    const struct profile *profile = &entry->profile;
    json_int_t first = (json_int_t)json_array_size(frames);
    for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
        json_t *name = json_text(profile_frame_text(profile, frame));
        json_array_append_new(frames, json_pack("{so}", "name", name));
    }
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
    json_t *sampled = json_object();
    json_object_set_new(sampled, "type", json_string("sampled"));
    json_object_set_new(sampled, "name", json_text(entry->pool->benchmark));
    json_object_set_new(sampled, "unit", json_string(profile_unit(profile)->speedscope_unit));
    json_object_set_new(sampled, "startValue", json_integer(0));
    json_object_set_new(sampled, "endValue", json_figure(total));
    json_object_set_new(sampled, "samples", samples);
    json_object_set_new(sampled, "weights", weights);
    return sampled;
}

static void speedscope_write(const struct results *results, FILE *out)
{
    AUTO(profiles_deinit) struct profiles profiles;
    if (failed(profiles_init(&profiles, results, USE_STACKS_ONLY)))
        return; /* The format's check has reported it. */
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
    .check = profiles_check_stacks,
};
