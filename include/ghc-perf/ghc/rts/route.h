/* How to get a program's RTS figures without changing what it does. docs/rts.md has the table. */
#pragma once

#include "ghc-perf/ghc/binary/target.h"

enum rts_mode { RTS_DEFAULT, RTS_AUTO, RTS_ON, RTS_OFF };

enum rts_way_in {
    ROUTE_NONE,
    ROUTE_MACHINE,     /* we add +RTS -tFILE --machine-readable -RTS */
    ROUTE_ARGUMENT,    /* we add +RTS -s -RTS, and take the report out of stderr */
    ROUTE_ENVIRONMENT, /* we add -s to GHCRTS, and take the reports out of stderr */
    ROUTE_USER_STDERR, /* the user asked for a report; we only read along */
    ROUTE_USER_FILE,
};

struct rts_route {
    enum rts_way_in way_in;
    char *user_flags; /* the RTS flags in force before ours, or NULL */
    char *user_file;  /* for ROUTE_USER_FILE */
    bool indirect;    /* the report will come from a descendant, so there must be only one */
    char *obstacle;   /* for ROUTE_NONE: why, and the cure */
    bool expected;    /* for ROUTE_NONE: the user probably wanted figures, so warn */
};

/* ARGUMENTS follow the program's name. GHCRTS may be NULL. */
void rts_route_init(struct rts_route *route, const struct target *target, char *const *arguments,
                    const char *ghcrts, enum rts_mode mode);
void rts_route_deinit(struct rts_route *route);
/* For people, and for the "rts source" context row. */
const char *rts_route_name(const struct rts_route *route);
/* Adds the arguments that go right after the program's name. FILE is for ROUTE_MACHINE. */
void rts_route_arguments(const struct rts_route *route, const char *file, struct strvec *arguments);
/* The program's GHCRTS=... entry, or NULL if it stays as it is. */
char *rts_route_environment(const struct rts_route *route, const char *ghcrts);
