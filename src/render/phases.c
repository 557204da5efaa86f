#include "render/phases.h"

#include "ghc-perf/analysis/phases.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

/* A phase has a row of its own if it has this share of the allocation or of the time. */
#define LEAST_SHARE_SHOWN 0.01

struct cost {
    double bytes, seconds;
};

static void add_row(struct table *table, const char *name, struct cost cost, struct cost whole)
{
    table_add(table, name);
    table_adopt(table, TONE_STRONG, human_value(cost.bytes, UNIT_BYTES));
    table_printf(table, "%.1f%%", whole.bytes > 0 ? 100 * cost.bytes / whole.bytes : 0);
    table_adopt(table, TONE_PLAIN, human_value(cost.seconds, UNIT_SECONDS));
    table_printf(table, "%.1f%%", whole.seconds > 0 ? 100 * cost.seconds / whole.seconds : 0);
}

void phases_render(struct strbuf *out, const struct style *style, const struct pool *pool, bool all)
{
    AUTO(tally_deinit) struct tally bytes = {0};
    AUTO(tally_deinit) struct tally seconds = {0};
    phases_add(&bytes, pool, PHASE_ALLOCATION);
    phases_add(&seconds, pool, PHASE_TIME);
    if (!bytes.weights.count)
        return;
    const struct cost whole = {.bytes = tally_sum(&bytes), .seconds = tally_sum(&seconds)};
    struct cost rest = {0};
    size_t small = 0;
    AUTO_TABLE(table, "lrrrr");
    table_header(&table, "phase of the compiler|allocation|share|CPU time|share");
    AUTO_FREE uint32_t *order = tally_order(&bytes);
    for (size_t i = 0; i < bytes.weights.count; i++) {
        const char *name = interner_text(&bytes.names, order[i]);
        struct cost cost = {.bytes = tally_get(&bytes, name), .seconds = tally_get(&seconds, name)};
        if (all || cost.bytes >= LEAST_SHARE_SHOWN * whole.bytes ||
            cost.seconds >= LEAST_SHARE_SHOWN * whole.seconds) {
            add_row(&table, name, cost, whole);
        } else {
            rest.bytes += cost.bytes;
            rest.seconds += cost.seconds;
            small++;
        }
    }
    AUTO_FREE char *others = xasprintf("%zu smaller phase%s", small, plural(small));
    if (small)
        add_row(&table, others, rest, whole);
    table_render(out, style, &table);
    if (pool_context(pool, KEY_GHC_TIMINGS))
        style_note(out, style,
                   "Timing its phases makes GHC do about a tenth more work, which all these "
                   "figures include.");
}
