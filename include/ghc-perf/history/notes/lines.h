/*
 * The lines of GHC's perf notes. A line is one sample, as five fields with tabs between them: the
 * environment, test, way, metric and value. A test is what we call a benchmark, and its name is
 * encoded as in a label.
 *
 * The value is an integer. A metric's name may therefore end in a suffix that gives the unit, and
 * it may start with a prefix that gives the stage. docs/history.md lists these names.
 */
#pragma once

#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/history/notes/scope.h"
#include "ghc-perf/results/metric.h"

/* The spans point into the text that was parsed. */
struct note_line {
    struct span env, test, way, metric;
    struct span key; /* those four fields together, as they were written */
    double value;
};

/* Returns false unless LINE is five fields, of which the last is a number. */
bool note_line_parse(struct span line, struct note_line *parsed);
/* Takes lines off *NOTE up to and including the next one in SCOPE. Returns false at the end. */
bool note_line_next(struct span *note, struct note_scope scope, struct note_line *parsed);

/* What the name of a metric in the notes means. */
struct note_metric {
    char *label;      /* our canonical label for the metric */
    double parts;     /* how many of the note's units make one unit of the label */
    enum stage stage; /* STAGE_EITHER if the name has no prefix */
    bool timed;       /* The note's unit is the nanosecond. */
};

/* The caller frees the label. */
struct note_metric note_metric_parse(struct span name);
/*
 * Returns the name that the label METRIC has in the notes, without the suffix for its unit, for the
 * caller to free. GHC's own names always get their stage's prefix, and others if ALWAYS_PREFIXED.
 */
char *note_metric_name(const char *metric, enum stage stage, bool always_prefixed);

/*
 * The stage under which the notes file a batch: STAGE_COMPILING only if its program was GHC itself.
 * Unlike batch_stage, this counts a suite's build as STAGE_RUNNING. Stored lines and the Metric
 * blocks of existing commits name a build's figures that way, so this function cannot be replaced
 * by that one.
 */
enum stage note_stage_of_batch(const struct batch *batch);

/* Adds to STAGES an entry for each benchmark of SIDE and each stage in which SIDE has it. */
void note_stages_add(struct interner *stages, struct note_scope scope, const struct side *side);
/*
 * Appends a line to OUT for each sample of SIDE. EARLIER is filled by note_stages_add from the
 * results that the commit holds already.
 */
MUST_USE struct error *note_lines_write(struct strbuf *out, struct note_scope scope,
                                        const struct side *side, const struct interner *earlier);
/*
 * Adds a batch to RESULTS for each test and stage that NOTE has in SCOPE. If the note is OF_CI,
 * only near-deterministic figures are read, since no others carry over from another machine.
 */
void note_lines_read(struct span note, struct note_scope scope, bool of_ci,
                     struct results *results);
