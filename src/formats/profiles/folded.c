/* Folded stacks, for flamegraph.pl and its kin: "root;caller;leaf COUNT", in microseconds or
 * events. */
#include <math.h>

#include "ghc-perf/analysis/profiles.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/format.h"

static void add_frame(struct strbuf *line, const char *name)
{
    size_t start = line->length + (line->length > 0);
    strbuf_list(line, ";", "");
    text_printable(line, span_of(name));
    for (; start < line->length; start++)
        if (line->data[start] == ';')
            line->data[start] = ':';
}

static void folded_write(const struct results *results, FILE *out)
{
    AUTO(profiles_deinit) struct profiles profiles;
    profiles_init(&profiles, results);
    for (const struct pool_profile *entry = profiles.items; entry < profiles.items + profiles.count;
         entry++) {
        for (size_t i = 0; i < profile_stack_count(&entry->profile); i++) {
            struct stack stack = profile_stack(&entry->profile, i);
            AUTO_STRBUF(line);
            if (profiles.count > 1)
                add_frame(&line, entry->pool->benchmark);
            for (size_t depth = 0; depth < stack.depth; depth++)
                add_frame(&line, profile_frame(&entry->profile, stack.frames[depth]));
            fprintf(out, "%s %.0f\n", strbuf_text(&line),
                    round(stack.weight * (entry->profile.event ? 1 : 1e6)));
        }
    }
}

const struct format folded_format = {
    .name = "folded",
    .write = folded_write,
    .check = profiles_check,
};
