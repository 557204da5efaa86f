#include "history/baselines/drift.h"

#include <math.h>

#include "ghc-perf/history/timeline/timeline.h"

/* Where history has not yet shown how much a time moves by itself. */
#define UNLEARNT_THRESHOLD 0.1

enum { COMMITS_TO_LEARN_FROM = 200 };

static char *series_key(const char *benchmark, const char *metric)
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
    TRY(timeline_load(&timeline, repository, &commits,
                      &(struct series_filter){scope.env, scope.way, .all = true}));
    for (size_t i = 0; i < timeline.series.count; i++) {
        const struct history_series *series = &timeline.series.items[i];
        if (isnan(series->noise))
            continue;
        AUTO_FREE char *key = series_key(series->test, series->label);
        uint32_t place = interner_add(&drifts->series, span_of(key));
        if (place == drifts->thresholds.count)
            ARRAY_PUSH(drifts->thresholds, 0);
        drifts->thresholds.items[place] = fmax(drifts->thresholds.items[place], series->threshold);
    }
    return NULL;
}

void drifts_deinit(struct drifts *drifts)
{
    interner_deinit(&drifts->series);
    free(drifts->thresholds.items);
}

double drift_of(const void *learnt, const char *benchmark, const char *metric)
{
    const struct drifts *drifts = learnt;
    AUTO_FREE char *key = series_key(benchmark, metric);
    uint32_t place = interner_find(&drifts->series, span_of(key));
    return place < drifts->thresholds.count ? drifts->thresholds.items[place] : UNLEARNT_THRESHOLD;
}
