/*
 * Explains why a program is slow, or slower than another.
 *
 * Each program is a side, and its evidence is what was measured of it. An explanation splits the
 * extra time of the slow side among activities and functions, and lists findings. A finding is one
 * cause, with its share of the extra time and a next step. With one program, all of its time counts
 * as extra. src/analysis/explain/finder.h says how to add a finding.
 */
#pragma once

#include "ghc-perf/analysis/compare/judge.h"
#include "ghc-perf/analysis/explain/evidence.h"
#include "ghc-perf/analysis/heaps.h"
#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

struct finding {
    const char *id;
    double share; /* Of the extra time, from 0 to 1. */
    char *text;   /* The evidence, in sentences. */
    char *next;   /* What to try. */
};

/* The seconds of one run that an activity or a function takes on each side. */
struct growth {
    const char *name;
    double base; /* On the first side; 0 if there is only one. */
    double new;  /* On the last side. */
};

typedef ARRAY(struct growth) growth_list;

struct explanation {
    struct evidence sides[2]; /* In the order in which they were given. */
    size_t side_count;
    const struct evidence *slow, *fast; /* With one program, FAST is NULL. */
    struct judgement time;              /* The change in wall time from the first side. */
    bool differs;         /* The times differ by enough to explain, or there is one program. */
    bool same_program;    /* The sides have the same executable, command and allocation. */
    bool other_arguments; /* The sides were given different arguments, RTS flags aside. */
    double extra_seconds; /* Summed over the activities in which the slow side spends more. */
    char *headline;
    /* These two are sorted by growth from the fast side to the slow, largest first. */
    growth_list activities, functions;
    /*
     * The live bytes of classes, and the bytes that functions allocate in a run, on the two sides.
     */
    struct byte_changes classes, allocators;
    ARRAY(struct finding) findings; /* Largest share first. */
    struct strvec warnings;
};

/*
 * Explains one side or two, and borrows from them. BENCHMARK chooses where a side has several, and
 * may be NULL.
 */
MUST_USE struct error *explanation_init(struct explanation *explanation, const struct side *sides,
                                        size_t count, const char *benchmark);
void explanation_deinit(struct explanation *explanation);
