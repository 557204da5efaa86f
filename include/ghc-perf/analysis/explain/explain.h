/*
 * Explains why a program is slow or large, or more so than another.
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

enum clock { CLOCK_OF_CPU, CLOCK_OF_WALL, CLOCKS };

/* RTS flags that may cure what a finding found, and what came of trying them. */
struct cure {
    const char *flags;  /* NULL if the finding has no such cure. */
    const char *metric; /* What they should lower. */
    /* The flags remove the very cause, so it was a small one if they do not help. */
    bool is_a_test;
    bool was_tried, helped;
    double change, low, high; /* In the metric, as fractions. */
    bool may_be_overruled;    /* The command has flags that would overrule linked ones. */
};

struct finding {
    const char *id;
    double seconds, share; /* Its part of the extra time. Both are 0 if it has none. */
    enum clock clock;      /* Which time that is. */
    bool leads;            /* It is specific, and large enough to come before the general ones. */
    bool needs_proof;      /* It is only a suspicion, which is dropped unless its cure helps. */
    char *text;            /* The evidence, in sentences. */
    char *next;            /* What to try, besides the cure. */
    char *command;         /* A command that does what NEXT says, or NULL. */
    struct cure cure;
};

/* The seconds of one run that an activity or a function takes on each side. */
struct growth {
    const char *name;
    double base; /* On the first side; 0 if there is only one. */
    double new;  /* On the last side. */
};

typedef ARRAY(struct growth) growth_list;

/* The ways in which the slow side may be worse than the fast one. */
enum concern {
    CONCERN_TIME = 1 << 0,
    CONCERN_MEMORY = 1 << 1,
    CONCERN_PAUSES = 1 << 2,
    CONCERN_COUNTS = 1 << 3, /* There are no times, and the runtime's counts stand in for them. */
    CONCERN_PHASES = 1 << 4, /* The phases of the compiler do more work. */
};

struct explanation {
    struct evidence sides[2]; /* In the order in which they were given. */
    size_t side_count;
    const struct evidence *slow, *fast; /* With one program, FAST is NULL. */
    unsigned concerns;                  /* With one program, all that its evidence shows. */
    struct judgement time;              /* The change in time from the first side. */
    enum clock clock;                   /* Which time that is. */
    const struct evidence *larger;      /* The side that needs clearly more memory, or NULL. */
    bool same_program;    /* The sides have the same executable, command and allocation. */
    bool other_arguments; /* The sides were given different arguments, RTS flags aside. */
    /* For each clock, the sum of the parts in which the slow side spends more. */
    double extra_seconds[CLOCKS];
    char *headline;
    /* These are sorted by growth from the fast side to the slow, largest first. */
    growth_list wall_parts, activities, functions;
    /* The live bytes of classes, and the bytes that functions allocate in a run. */
    struct byte_changes classes, allocators;
    ARRAY(struct finding) findings; /* The most important comes first. */
    struct strvec warnings;
};

/* A side, and the setup with which it has just been measured. That is NULL for a file. */
struct explained_side {
    const struct side *side;
    const struct runner_setup *setup;
};

/*
 * Explains one side or two, and borrows from them. BENCHMARK chooses where a side has several, and
 * may be NULL.
 */
MUST_USE struct error *explanation_init(struct explanation *explanation,
                                        const struct explained_side *sides, size_t count,
                                        const char *benchmark);
void explanation_deinit(struct explanation *explanation);

/*
 * Runs the slow side's command with the RTS flags that its main findings suggest, if it has a
 * command, and revises those findings. Each cure gets about SECONDS, and with 0 none is tried.
 * NARRATOR is told of each.
 */
void explanation_try_cures(struct explanation *explanation, double seconds,
                           const struct warner *narrator);
/* Returns all that the finding advises, without its command. The caller frees the text. */
char *finding_advice(const struct finding *finding);

/* Orders two entries of a list as qsort wants: the one that the slow side has more of is first. */
int growth_order(const struct explanation *explanation, const struct growth *left,
                 const struct growth *right);
