#include "ghc-perf/analysis/compare/gate.h"

#include <math.h>

#include "analysis/compare/gate_parts.h"

void gate_deinit(struct gate *gate)
{
    strvec_deinit(&gate->regressions);
    strvec_deinit(&gate->failures);
    strvec_deinit(&gate->warnings);
    interner_deinit(&gate->obstacles);
    interner_deinit(&gate->added);
    interner_deinit(&gate->removed);
}

void gate_add_obstacle(struct gate *gate, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *obstacle = xvasprintf(format, args);
    va_end(args);
    interner_add(&gate->obstacles, span_of(obstacle));
}

struct error *gate_error(const struct gate *gate)
{
    size_t count = gate->obstacles.entries.count;
    if (!count)
        return NULL;
    struct error *error =
        error_new("the gate cannot be judged: %s", interner_text(&gate->obstacles, 0));
    return count == 1 ? error : error_hint(error, "there are %zu such reasons", count);
}

bool gate_covers(const struct gate_policy *policy, const struct compare_row *row)
{
    if (!policy->every_row)
        return !isnan(row->rule->gate);
    bool can_regress = !(row->info->flags & METRIC_NO_DIRECTION);
    return can_regress && !(policy->is_accepted && policy->is_accepted(policy->data, row));
}
