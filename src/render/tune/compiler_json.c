/* The report of `tune ghc` as JSON. docs/tune-ghc.md lists the keys. */
#include <math.h>

#include "ghc-perf/base/json.h"
#include "ghc-perf/ghc/build/pragmas.h"
#include "ghc-perf/render/tune/compiler.h"

static json_t *build_json(const struct compiler_tuning *tuning, const struct tuned_build *build)
{
    static const char *const stages[] = {[STAGE_BASELINE] = "baseline",
                                         [STAGE_SURVEY] = "survey",
                                         [STAGE_FLAGS] = "flags",
                                         [STAGE_MODULES] = "modules",
                                         [STAGE_CORE] = "core"};
    AUTO_STRVEC(flags);
    strvec_extend(&flags, build->flags.items);
    strvec_extend(&flags, build->pragma.items);
    json_t *figures = json_object();
    for (enum cost cost = 0; cost < COSTS; cost++)
        if (!isnan(build->costs[cost]))
            json_object_set_new(figures, cost_metric(cost), json_figure(build->costs[cost]));
    json_t *object = json_object();
    json_object_set_new(object, "flags", json_texts(&flags));
    json_object_set_new(object, "change", json_figure(tuned_build_change(tuning, build)));
    json_object_set_new(object, "failed", json_boolean(build->failure));
    json_object_set_new(object, "failure", json_text(build->failure));
    json_object_set_new(object, "stage", json_text(stages[build->stage]));
    json_object_set_new(object, "files", json_texts(&build->files));
    json_object_set_new(object, "figures", figures);
    return object;
}

static json_t *judgement_json(const char *metric, const struct judgement *judgement)
{
    json_t *object = json_object();
    json_object_set_new(object, "metric", json_text(metric));
    json_object_set_new(object, "base", json_figure(judgement->base));
    json_object_set_new(object, "new", json_figure(judgement->new));
    json_object_set_new(object, "change", json_figure(judgement->change));
    json_object_set_new(object, "low", json_figure(judgement->low));
    json_object_set_new(object, "high", json_figure(judgement->high));
    json_object_set_new(object, "runs", json_figure((double)judgement->new_runs));
    return object;
}

static json_t *confirmation_json(const struct compiler_tuning *tuning)
{
    json_t *list = json_array();
    for (enum cost cost = 0; cost < COSTS; cost++)
        if (tuning->is_judged[cost])
            json_array_append_new(list,
                                  judgement_json(cost_metric(cost), &tuning->judgements[cost]));
    if (tuning->memory.new_runs)
        json_array_append_new(list, judgement_json(METRIC_RESIDENT, &tuning->memory));
    return list;
}

static json_t *modules_json(const struct compiler_tuning *tuning)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tuning->modules.count; i++) {
        const struct tuned_module *module = &tuning->modules.items[i];
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(module->name));
        json_object_set_new(object, "file", json_text(module->file));
        AUTO_FREE char *line = pragma_line_for(module->file, &tuning->flags);
        json_object_set_new(object, "pragma", json_text(line));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *core_json(const struct compiler_tuning *tuning)
{
    if (!tuning->core_before)
        return json_null();
    json_t *functions = json_array();
    for (size_t i = 0; i < tuning->core_changes.count; i++) {
        const struct core_change *change = &tuning->core_changes.items[i];
        json_t *object = json_object();
        json_object_set_new(object, "module", json_text(change->module));
        json_object_set_new(object, "name", json_text(change->function));
        json_object_set_new(object, "share", json_figure(change->share));
        json_object_set_new(object, "diff", json_text(change->diff));
        json_array_append_new(functions, object);
    }
    json_t *core = json_object();
    json_object_set_new(core, "before", json_text(tuning->core_before));
    json_object_set_new(core, "after", json_text(tuning->core_after));
    json_object_set_new(core, "functions", functions);
    return core;
}

static json_t *refusals_json(const struct compiler_tuning *tuning)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tuning->refusals.count; i++) {
        json_t *object = json_object();
        json_object_set_new(object, "flags", json_texts(&tuning->refusals.items[i].flags));
        json_object_set_new(object, "reason", json_text(tuning->refusals.items[i].reason));
        json_array_append_new(list, object);
    }
    return list;
}

void compiler_tuning_render_json(struct strbuf *out, const struct compiler_tuning *tuning)
{
    json_t *builds = json_array();
    for (size_t i = 0; i < tuning->builds.count; i++)
        json_array_append_new(builds, build_json(tuning, tuning->builds.items[i]));
    AUTO_FREE char *pragma = tuning->pragma == PRAGMA_WORKS ? pragma_text(&tuning->flags) : NULL;
    json_t *root = json_object();
    json_object_set_new(root, "benchmark", json_text(tuning->name));
    json_object_set_new(root, "flags", json_texts(&tuning->flags));
    json_object_set_new(root, "metric", json_text(cost_metric(tuning->cost)));
    json_object_set_new(root, "change", json_figure(compiler_tuning_change(tuning)));
    json_object_set_new(root, "baseline_flags", json_texts(&tuning->baseline->flags));
    json_object_set_new(root, "confirmation", confirmation_json(tuning));
    json_object_set_new(root, "costs_time", json_boolean(compiler_tuning_costs_time(tuning)));
    json_object_set_new(root, "costs_memory", json_boolean(compiler_tuning_costs_memory(tuning)));
    json_object_set_new(root, "pragma", json_text(pragma));
    json_object_set_new(root, "modules", modules_json(tuning));
    json_object_set_new(root, "files_with_level", json_texts(&tuning->files_with_level));
    json_object_set_new(root, "core", core_json(tuning));
    json_object_set_new(root, "refused", refusals_json(tuning));
    json_object_set_new(root, "output_checked",
                        json_boolean(!tuning->is_output_unknown && !tuning->is_output_empty));
    json_object_set_new(root, "may_ignore_flags", json_boolean(tuning->may_ignore_flags));
    json_object_set_new(root, "unseen_saving", json_figure(tuning->unseen_saving));
    json_object_set_new(root, "cut_short", json_boolean(tuning->is_cut_short));
    json_object_set_new(root, "builds", builds);
    json_render(out, root);
}
