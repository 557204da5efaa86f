/* Profiles as rows of results. Each activity's row is followed by the rows of its stacks. */
#include <math.h>

#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/results/profile/profile.h"

static const char *const tally_names[TALLIES] = {"gc phase", "module", "package", "line",
                                                 "quality"};

/* Counts of an event go under their own path, as profile//stack is promised to hold CPU seconds. */
#define EVENT_PATH "event//"

struct writer {
    const struct profile *profile;
    const char *benchmark;
    struct results *results;
};

static void write_row(const struct writer *writer, const char *path, const char *last,
                      double weight)
{
    AUTO_FREE char *full =
        xasprintf("profile//%s%s", writer->profile->event ? EVENT_PATH : "", path);
    /* Sums of periods are whole nanoseconds, and the rest is rounding. */
    results_add(writer->results, results_label_of(writer->results, writer->benchmark, full, last),
                number_real(round(weight * 1e9) / 1e9));
}

static void write_activity(const struct writer *writer, enum activity activity,
                           const uint32_t *order)
{
    const struct profile *profile = writer->profile;
    double total = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++)
        total +=
            profile_stack(profile, i).activity == activity ? profile_stack(profile, i).weight : 0;
    if (total > 0 && profile->has_activities)
        write_row(writer, "activity", activity_name(activity), total);
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, order[i]);
        if (stack.activity != activity)
            continue;
        AUTO_STRBUF(path);
        strbuf_puts(&path, "stack");
        for (size_t depth = 0; depth < stack.depth; depth++)
            label_add_part(&path, profile_frame(profile, stack.frames[depth]));
        write_row(writer, path.data, NULL, stack.weight);
    }
}

void profile_save(const struct profile *profile, const char *benchmark, struct results *results)
{
    struct writer writer = {profile, benchmark, results};
    AUTO_FREE uint32_t *order = tally_order(&profile->stacks);
    for (unsigned activity = 0; activity < ACTIVITIES; activity++)
        write_activity(&writer, activity, order);
    for (size_t kind = 0; kind < TALLIES; kind++) {
        const struct tally *tally = &profile->tallies[kind];
        for (uint32_t id = 0; id < tally->weights.count; id++)
            write_row(&writer, tally_names[kind], interner_text(&tally->names, id),
                      tally->weights.items[id]);
    }
}

static void load_stack(struct profile *profile, enum activity activity, struct span parts,
                       double weight)
{
    ARRAY(uint32_t) key = {0};
    ARRAY_PUSH(key, activity);
    struct span part;
    while (span_split(&parts, LABEL_SEPARATOR, &part)) {
        AUTO_FREE char *name = label_decoded(part);
        ARRAY_PUSH(key, interner_add(&profile->frames, span_of(name)));
    }
    profile_add(profile, key.items, key.count, weight);
    free(key.items);
}

void profile_load(struct profile *profile, const struct results *results, const struct batch *batch)
{
    enum activity activity = ACTIVITY_UNKNOWN;
    profile->event = batch_context(batch, KEY_PROFILE_EVENT);
    for (size_t i = 0; i < batch->profile.count; i++) {
        struct span rest =
            span_of(sample_label(results, batch->profile.items[i])->metric + strlen("profile//"));
        double weight = number_value(sample_number(batch->profile.items[i]));
        struct span kind;
        if (span_eat(&rest, EVENT_PATH) != (profile->event != NULL) ||
            !span_split(&rest, LABEL_SEPARATOR, &kind) || !rest.data || weight < 0)
            continue;
        AUTO_FREE char *name = span_is(kind, "stack") ? NULL : label_decoded(rest);
        if (!name && weight > 0)
            load_stack(profile, activity, rest, weight);
        if (name && span_is(kind, "activity")) {
            activity = activity_named(name);
            profile->has_activities = true;
        }
        for (size_t tally = 0; name && tally < TALLIES; tally++)
            if (span_is(kind, tally_names[tally]))
                tally_add(&profile->tallies[tally], span_of(name), weight);
    }
}
