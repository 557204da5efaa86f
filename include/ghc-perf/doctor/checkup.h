/*
 * The checks behind `ghc-perf doctor`. A checkup is a list of checks, each of which says what can
 * be measured on this machine or what adds noise, and gives a cure. No check changes anything.
 */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/memory.h"

enum check_state {
    CHECK_OK,
    CHECK_UNKNOWN, /* The machine does not say. */
    CHECK_NOISE,   /* Figures will vary more than they need to. */
    CHECK_LACKING, /* Some figures cannot be measured. */
};

struct checkup_item {
    const char *name;
    enum check_state state;
    char *observation; /* what the check saw; reports call it "finding" */
    char *cure;        /* a command, or NULL */
};

/* All zeroes is the empty checkup. */
struct checkup {
    struct checkup_item *items;
    size_t count, capacity;
};

void checkup_deinit(struct checkup *checkup);
/* Adds a check. It borrows NAME and copies CURE, which may be NULL. FORMAT gives the observation.
 */
void checkup_add(struct checkup *checkup, const char *name, enum check_state state,
                 const char *cure, const char *format, ...) PRINTF_LIKE(5, 6);

/* Checks the PMU, perf_event_paranoid, the container's policy, ptrace and valgrind. */
void checkup_access(struct checkup *checkup);
/* Checks the NMI watchdog, the governor, turbo, SMT and the load. */
void checkup_noise(struct checkup *checkup);
/*
 * Checks what a program is, and which figures it will give, without running it. WORDS are the
 * program and its arguments, and end with NULL.
 */
MUST_USE struct error *checkup_program(struct checkup *checkup, char *const *words);
