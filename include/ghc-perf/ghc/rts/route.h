/*
 * Chooses how to get a program's RTS figures without changing what the program does.
 *
 * A route is the way in which the runtime is asked for its report, and the place where that report
 * appears. It depends on how the program was linked, and on the RTS flags that the user gave.
 * docs/rts.md has the table.
 */
#pragma once

#include "ghc-perf/ghc/binary/target.h"

/* The value of --rts. RTS_DEFAULT means that it was not given, and acts as RTS_AUTO. */
enum rts_mode { RTS_DEFAULT, RTS_AUTO, RTS_ON, RTS_OFF };

enum rts_way_in {
    ROUTE_NONE,        /* There will be no report. */
    ROUTE_MACHINE,     /* We add +RTS -tFILE --machine-readable -RTS. */
    ROUTE_ARGUMENT,    /* We add +RTS -s -RTS, and take the report out of stderr. */
    ROUTE_ENVIRONMENT, /* We add -s to GHCRTS, and take the reports out of stderr. */
    ROUTE_USER_STDERR, /* The user asked for a report on stderr, and we only read it. */
    ROUTE_USER_FILE,   /* The user asked for a report in a file, and we only read it. */
};

struct rts_route {
    enum rts_way_in way_in;
    char *user_flags; /* The RTS flags that are in force before ours, or NULL. */
    char *user_file;  /* The file of a ROUTE_USER_FILE. */
    bool indirect;    /* The report will come from a descendant, so there must be only one. */
    /* These two are for ROUTE_NONE. */
    char *obstacle; /* Why there is no route, and the cure. Results store this text. */
    bool expected;  /* The user probably wanted figures, and should be warned. */
};

/*
 * ARGUMENTS are those after the program's name, and end with NULL. GHCRTS is the value that the
 * program would inherit, or NULL.
 */
void rts_route_init(struct rts_route *route, const struct target *target, char *const *arguments,
                    const char *ghcrts, enum rts_mode mode);
void rts_route_deinit(struct rts_route *route);

/* Names the route for people, or returns NULL for ROUTE_NONE. Results store it as "rts source". */
const char *rts_route_name(const struct rts_route *route);
/* Adds the arguments that go right after the program's name. FILE is for ROUTE_MACHINE. */
void rts_route_arguments(const struct rts_route *route, const char *file, struct strvec *arguments);
/* Returns the program's new GHCRTS=... entry for the caller to free, or NULL if it needs none. */
char *rts_route_environment(const struct rts_route *route, const char *ghcrts);
