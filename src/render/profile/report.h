/* What the files that report on a profile share. */
#pragma once

#include "ghc-perf/analysis/call_tree.h"
#include "ghc-perf/analysis/own_code.h"
#include "ghc-perf/render/profile.h"
#include "render/table.h"

/* Unless every row is asked for, anything under this share is left out. */
#define LEAST_SHARE_SHOWN 0.005

/* The terminal columns that a percentage takes, with the gap after it. */
enum { PERCENT_WIDTH = 8 };

struct profile_report {
    const struct profile_view *view;
    const struct pool *pool;
    const struct profile *stored;
    struct profile by_origin;
    const struct profile *profile; /* One of those two: the one whose frames are listed. */
    struct profile_totals totals;  /* Those of PROFILE. */
    struct own_code own;           /* Its frames are those of BY_ORIGIN. */
    struct tally module_totals;
};

/* People read a profile by origin, and scripts with its FULL_NAMES. REPORT must not move. */
void profile_report_init(struct profile_report *report, const struct profile_view *view,
                         const struct pool_profile *entry, bool full_names);
void profile_report_deinit(struct profile_report *report);

/* WEIGHT as a percentage of the whole profile. */
static inline double profile_report_percent(const struct profile_report *report, double weight)
{
    return report->totals.all > 0 ? 100 * weight / report->totals.all : 0;
}

/* Whether the profile is from a .prof file, and so was not sampled by us. */
static inline bool profile_report_is_of_centres(const struct profile_report *report)
{
    return pool_context(report->pool, KEY_COST_CENTRES) != NULL;
}

/* Whether the stacks have the callers of Haskell code. */
static inline bool profile_report_has_callers(const struct profile_report *report)
{
    return report->profile->quality[QUALITY_WALKED] > 0 || profile_report_is_of_centres(report);
}

/* The weight below which a node is left out of a tree that weighs WHOLE. */
static inline double profile_report_least(const struct profile_report *report, double whole)
{
    return report->view->all ? 0 : whole * LEAST_SHARE_SHOWN;
}

/* The rest is for the text report. */

void profile_add_percent(struct table *table, const struct profile_report *report, double weight);
/* On a terminal, NAME is cut to fit after INDENT and the USED columns that come before that. */
void profile_add_name(struct table *table, const struct profile_report *report, size_t used,
                      const char *indent, const char *name);
/* Whether a table that may have MOST rows under its header takes another one of this WEIGHT. */
bool profile_table_has_room(const struct table *table, const struct profile_report *report,
                            size_t most, double weight);
void profile_render_table(struct strbuf *out, const struct profile_report *report,
                          const struct table *table);
/* A weight in its unit, for people. The caller frees the text. */
char *profile_amount(const struct profile *profile, double weight);

/* own.c has the tables that charge callees to their callers. */
void profile_add_own_code(struct strbuf *out, const struct profile_report *report);
void profile_add_module_totals(struct strbuf *out, const struct profile_report *report);
void profile_add_threads(struct strbuf *out, const struct profile_report *report);

/* trees.c has these two. */
void profile_add_callees(struct strbuf *out, const struct profile_report *report);
void profile_add_callers(struct strbuf *out, const struct profile_report *report);

/* notes.c has the sentences. */
/* Adds the notes under the table of activities, which hold it against the runtime's own account. */
void profile_add_activity_notes(struct strbuf *out, const struct profile_report *report);
/* Adds the notes that end the report, which say how far it can be trusted. */
void profile_add_quality_notes(struct strbuf *out, const struct profile_report *report);
/* These take their place for a profile from a .prof file. */
void profile_add_centre_notes(struct strbuf *out, const struct profile_report *report);
