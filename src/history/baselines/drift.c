#include "history/baselines/drift.h"

#include <math.h>

#include "ghc-perf/history/timeline/timeline.h"

/* The threshold of a figure whose history is too short to show its drift. */
#define UNLEARNT_THRESHOLD 0.1

enum { COMMITS_TO_LEARN_FROM = 200 };

static char *figure_key(const char *benchmark, const char *metric)
{
    return xasprintf("%s\t%s", benchmark, metric);
}

struct error *drifts_learn(struct drifts *drifts, const struct repository *repository,
                           const char *id, struct note_scope scope)
{
    AUTO_COMMITS(commits);
    AUTO(timeline_deinit) struct timeline timeline = {0};
    TRY(commits_list(&commits, repository, (char *[]){(char *)id, NULL},
                     COMMITS_ANCESTORS | COMMITS_FIRST_PARENT, COMMITS_TO_LEARN_FROM));
    struct history_series_filter filter = {.env = scope.env, .way = scope.way, .all = true};
    TRY(timeline_load(&timeline, repository, &commits, &filter));
    for (size_t i = 0; i < timeline.series.count; i++) {
        const struct history_series *series = &timeline.series.items[i];
        if (isnan(series->noise))
            continue;
        AUTO_FREE char *key = figure_key(series->test, series->label);
        uint32_t index = interner_add(&drifts->figures, span_of(key));
        if (index == drifts->thresholds.count)
            ARRAY_PUSH(drifts->thresholds, 0);
        /* A figure can have several history series, such as one for each stage. */
        drifts->thresholds.items[index] = fmax(drifts->thresholds.items[index], series->threshold);
    }
    return NULL;
}

void drifts_deinit(struct drifts *drifts)
{
    interner_deinit(&drifts->figures);
    free(drifts->thresholds.items);
}

double drift_of(const void *data, const char *benchmark, const char *metric)
{
    const struct drifts *drifts = data;
    AUTO_FREE char *key = figure_key(benchmark, metric);
    uint32_t index = interner_find(&drifts->figures, span_of(key));
    return index < drifts->thresholds.count ? drifts->thresholds.items[index] : UNLEARNT_THRESHOLD;
}
