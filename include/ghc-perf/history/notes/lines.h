/* GHC's perf notes: lines of test_env, test, way, metric and value. docs/history.md has the names.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/results/metric.h"

struct note_line {
    struct span env, test, way, metric;
    struct span key; /* all four, as written */
    double value;
};

/* False if LINE is not five fields that end in a number. */
bool note_line_parse(struct span line, struct note_line *parsed);

/* A metric of the notes in our terms. */
struct note_metric {
    char *label;  /* canonical */
    double parts; /* how many of the note's units make one of the label's */
    enum stage stage;
    bool timed; /* it was in nanoseconds */
};

/* The caller frees the label. */
struct note_metric note_metric_parse(struct span name);
/* The name of a metric in the notes, without any suffix for its unit; for the caller to free. */
char *note_metric_name(const char *metric, enum stage stage, bool always_prefixed);

enum stage stage_of_batch(const struct batch *batch);

/* Where results belong, beside their commit. */
struct note_scope {
    const char *env, *way;
};

/* Remembers in STAGES which stages each benchmark of SIDE has. */
void note_stages_add(struct interner *stages, struct note_scope scope, const struct side *side);
/* Adds a line for each sample of SIDE. EARLIER has the stages of what the commit holds already. */
MUST_USE struct error *note_lines_write(struct strbuf *out, struct note_scope scope,
                                        const struct side *side, const struct interner *earlier);
/* Adds a batch for each test and stage that NOTE has on the scope. OF_CI takes only
 * near-deterministic figures, as no others carry over from another machine. */
void note_lines_read(struct span note, struct note_scope scope, bool of_ci,
                     struct results *results);
