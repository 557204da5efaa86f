/* Why a program is slow, or slower than another. */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/explain/evidence.h"
#include "ghc-perf/analysis/side.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

struct finding {
    const char *id;
    double share; /* of the difference; with one program, of its time */
    char *text, *next;
};

struct growth {
    const char *name;
    double base, new; /* seconds in one run */
};

struct explanation {
    struct evidence sides[2];
    size_t side_count;
    const struct evidence *slow, *fast; /* with one program, FAST is NULL */
    struct judgement time;
    bool differs;
    bool same_program, other_arguments;
    double whole; /* the seconds of which findings take shares */
    char *headline;
    ARRAY(struct growth)
    activities, functions;          /* those that the slow side has most more of come first */
    ARRAY(struct finding) findings; /* most important first */
    struct strvec warnings;
};

/* Takes one side or two, and borrows from them. BENCHMARK chooses among several, or is NULL. */
MUST_USE struct error *explanation_init(struct explanation *explanation, const struct side *sides,
                                        size_t count, const char *benchmark);
void explanation_deinit(struct explanation *explanation);

void explanation_add_findings(struct explanation *explanation);
