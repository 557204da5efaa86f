/* What works on this machine, and what adds noise. Nothing is changed. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/run/plan.h"

enum check_state {
    CHECK_OK,
    CHECK_UNKNOWN, /* the machine does not say */
    CHECK_NOISE,   /* figures will vary more than they need to */
    CHECK_LACKING, /* some figures cannot be had */
};

struct checkup_item {
    const char *name;
    enum check_state state;
    char *finding;
    char *cure; /* a command, or NULL */
};

struct checkup {
    struct checkup_item *items;
    size_t count, capacity;
};

void checkup_deinit(struct checkup *checkup);
void checkup_add(struct checkup *checkup, const char *name, enum check_state state,
                 const char *cure, const char *format, ...) PRINTF_LIKE(5, 6);

/* PMU, perf_event_paranoid, container policy, ptrace and valgrind. */
void checkup_access(struct checkup *checkup);
/* Watchdog, governor, turbo, SMT and load. */
void checkup_noise(struct checkup *checkup);
/* What the program of the NULL-terminated WORDS is, and which figures it will give. It is not run.
 */
MUST_USE struct error *checkup_program(struct checkup *checkup, char *const *words);
