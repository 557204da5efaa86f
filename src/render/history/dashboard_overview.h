/* The data of the dashboard's overview, which the page holds itself, so that it opens at once. */
#pragma once

#include <jansson.h>

#include "ghc-perf/history/timeline/timeline.h"

/* Adds the overview's keys to ROOT. COMMIT_ROWS has the row of each commit, and is borrowed. */
void dashboard_add_overview(json_t *root, const struct timeline *timeline, json_t *commit_rows);
/* Describes a change point, for the overview and for the part of its history series. */
json_t *dashboard_point_json(const struct timeline *timeline, struct timeline_point point);
