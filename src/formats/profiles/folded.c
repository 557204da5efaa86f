/*
 * Writes folded stacks, which flamegraph.pl and many other tools read. Each line is
 * "root;caller;leaf WEIGHT". Times are in microseconds.
 */
#include <math.h>

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"

/* The format has no way to escape a semicolon, so one within a name becomes a colon. */
static void add_frame(struct strbuf *line, const char *name)
{
    strbuf_list(line, ";", "");
    size_t start = line->length;
    text_printable(line, span_of(name));
    for (size_t i = start; i < line->length; i++)
        if (line->data[i] == ';')
            line->data[i] = ':';
}

static void write_profile(const struct pool_profile *entry, bool benchmark_as_root, FILE *out)
{
    const struct profile *profile = &entry->profile;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        AUTO_STRBUF(line);
        if (benchmark_as_root)
            add_frame(&line, entry->pool->benchmark);
        for (size_t depth = 0; depth < stack.depth; depth++)
            add_frame(&line, profile_frame_text(profile, stack.frames[depth]));
        double weight = round(stack.weight * profile_unit(profile)->folded_scale);
        fprintf(out, "%s %.0f\n", strbuf_text(&line), weight);
    }
}

static void folded_write(const struct results *results, FILE *out)
{
    AUTO(profiles_deinit) struct profiles profiles;
    if (failed(profiles_init(&profiles, results, USE_STACKS_ONLY)))
        return; /* The format's check has reported it. */
    for (size_t i = 0; i < profiles.count; i++)
        write_profile(&profiles.items[i], profiles.count > 1, out);
}

const struct format folded_format = {
    .name = "folded",
    .write = folded_write,
    .check = profiles_check_stacks,
};
