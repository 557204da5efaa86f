/* What the tables of the report on a profile are made of. */
#include <math.h>

#include "ghc-perf/analysis/by_origin.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/units.h"
#include "render/profile/report.h"

void profile_report_init(struct profile_report *report, const struct profile_view *view,
                         const struct pool_profile *entry, bool full_names)
{
    *report = (struct profile_report){.view = view, .pool = entry->pool, .stored = &entry->profile};
    profile_init_by_origin(&report->by_origin, report->stored);
    report->profile = full_names ? report->stored : &report->by_origin;
    profile_totals_init(&report->totals, report->profile);
    own_code_init(&report->own, &report->by_origin, report->pool, view->own);
    module_totals_add(&report->module_totals, &report->by_origin);
}

void profile_report_deinit(struct profile_report *report)
{
    profile_deinit(&report->by_origin);
    profile_totals_deinit(&report->totals);
    own_code_deinit(&report->own);
    tally_deinit(&report->module_totals);
}

char *profile_amount(const struct profile *profile, double weight)
{
    const struct weight_unit_info *unit = profile_unit(profile);
    return human_value(unit->is_whole ? round(weight) : weight, unit->shown_as);
}

void profile_add_percent(struct table *table, const struct profile_report *report, double weight)
{
    table_printf(table, "%5.1f%%", profile_report_percent(report, weight));
}

/* A Haskell name loses the leading parts of its module first, as its end says the most. */
static char *fitted_name(const struct profile_report *report, const char *name, size_t room)
{
    uint32_t frame = interner_find(&report->profile->frames.texts, span_of(name));
    const char *module =
        frame == NOT_INTERNED ? NULL : profile_frame(report->profile, frame)->module;
    if (strlen(name) <= room || !module || !starts_with(name, module) || !strchr(module, '.'))
        return text_shortened(name, room);
    const char *last_part = name + (strrchr(module, '.') - module);
    const char *rest = strchr(name, '.');
    while (rest < last_part && strlen("..") + strlen(rest) > room)
        rest = strchr(rest + 1, '.');
    AUTO_FREE char *cut = xasprintf("..%s", rest);
    return text_shortened(cut, room);
}

void profile_add_name(struct table *table, const struct profile_report *report, size_t used,
                      const char *indent, const char *name)
{
    size_t room = SCREEN_WIDTH - used - strlen(indent);
    if (report->view->all || report->view->style.format == REPORT_MARKDOWN)
        room = SIZE_MAX;
    AUTO_FREE char *shortened = fitted_name(report, name, room);
    table_printf(table, "%s%s", indent, shortened);
}

bool profile_table_has_room(const struct table *table, const struct profile_report *report,
                            size_t most, double weight)
{
    if (report->view->all)
        return true;
    return table_rows(table) <= most &&
           profile_report_percent(report, weight) >= 100 * LEAST_SHARE_SHOWN;
}

void profile_render_table(struct strbuf *out, const struct profile_report *report,
                          const struct table *table)
{
    if (table_rows(table) > 1)
        table_render(out, &report->view->style, table);
}
