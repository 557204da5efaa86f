#include "ghc-perf/render/centre_changes.h"

#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/results/units.h"
#include "render/table.h"

enum { TOP_CHANGES = 10 };

static void add_change(struct table *table, const struct centre_change *change, enum unit unit)
{
    bool has_grown = change->new > change->base;
    AUTO_FREE char *amount = human_value(fabs(change->new - change->base), unit);
    table_add(table, change->name);
    table_adopt(table, TONE_PLAIN, human_value(change->base, unit));
    table_adopt(table, TONE_PLAIN, human_value(change->new, unit));
    table_adopt(table, has_grown ? TONE_BAD : TONE_GOOD,
                xasprintf("%c%s", has_grown ? '+' : '-', amount));
}

static void add_table(struct strbuf *out, const struct style *style,
                      const struct centre_table *centres, bool all)
{
    const struct weight_unit_info *unit = weight_unit_info(centres->unit);
    size_t count = centres->changes.count;
    size_t shown = all || count < TOP_CHANGES ? count : TOP_CHANGES;
    AUTO_TABLE(table, "lrrr");
    table_printf(&table, "cost centre, by its own %s", unit->column);
    table_header(&table, "base|new|change");
    for (size_t i = 0; i < shown; i++)
        add_change(&table, &centres->changes.items[i], unit->shown_as);
    if (count)
        table_render(out, style, &table);
    else
        style_note(out, style, "No cost centre has clearly changed in its own %s.", unit->column);
    if (shown < count)
        style_note(out, style, "--all lists %zu more.", count - shown);
}

void centre_tables_render(struct strbuf *out, const struct style *style,
                          const struct centre_tables *tables, bool all)
{
    for (size_t i = 0; i < tables->count; i++) {
        const struct centre_table *table = &tables->items[i];
        AUTO_FREE char *heading =
            xasprintf("Cost centres of %s in %s", table->benchmark, table->side->name);
        if (i == 0 || table[-1].side != table->side || table[-1].benchmark != table->benchmark)
            style_heading(out, style, heading);
        add_table(out, style, table, all);
    }
}

json_t *centre_tables_json(const struct centre_tables *tables)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tables->count; i++) {
        const struct centre_table *table = &tables->items[i];
        json_t *changes = json_array();
        for (size_t j = 0; j < table->changes.count; j++) {
            const struct centre_change *change = &table->changes.items[j];
            json_array_append_new(changes, json_pack("{so so so}", "name", json_text(change->name),
                                                     "base", json_figure(change->base), "new",
                                                     json_figure(change->new)));
        }
        json_array_append_new(list,
                              json_pack("{so so ss so}", "benchmark", json_text(table->benchmark),
                                        "file", json_text(table->side->name), "unit",
                                        weight_unit_info(table->unit)->name, "changes", changes));
    }
    return list;
}
