/* What the files that report on a profile share. */
#pragma once

#include "ghc-perf/analysis/call_tree.h"
#include "ghc-perf/render/profile.h"

/* Unless every row is asked for, anything under this share is left out. */
#define LEAST_SHARE_SHOWN 0.005

struct profile_report {
    const struct profile_view *view;
    const struct pool *pool;
    const struct profile *profile;
    struct profile_totals totals;
};

static inline void profile_report_init(struct profile_report *report,
                                       const struct profile_view *view,
                                       const struct pool_profile *entry)
{
    *report =
        (struct profile_report){.view = view, .pool = entry->pool, .profile = &entry->profile};
    profile_totals_init(&report->totals, report->profile);
}

static inline void profile_report_deinit(struct profile_report *report)
{
    profile_totals_deinit(&report->totals);
}

/* WEIGHT as a percentage of the whole profile. */
static inline double profile_report_percent(const struct profile_report *report, double weight)
{
    return report->totals.all > 0 ? 100 * weight / report->totals.all : 0;
}

/* The weight below which a node is left out of a tree that weighs WHOLE. */
static inline double profile_report_least(const struct profile_report *report, double whole)
{
    return report->view->all ? 0 : whole * LEAST_SHARE_SHOWN;
}

/* profile_notes.c writes the sentences of the text report. */

/* A weight in its unit, for people. The caller frees the text. */
char *profile_amount(const struct profile *profile, double weight);
/* Adds the notes under the table of activities, which hold it against the runtime's own account. */
void profile_add_activity_notes(struct strbuf *out, const struct profile_report *report);
/* Adds the notes that end the report, which say how far it can be trusted. */
void profile_add_quality_notes(struct strbuf *out, const struct profile_report *report);
