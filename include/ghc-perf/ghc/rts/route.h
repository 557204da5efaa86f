/*
 * Chooses how to get a program's RTS figures without changing what the program does.
 *
 * A route is the way in which the runtime is asked for its report, and the place where that report
 * appears. It depends on how the program was linked, and on the RTS flags that the user gave.
 * docs/rts.md has the table.
 */
#pragma once

#include "ghc-perf/ghc/rts/injection_plan.h"

/* The value of --rts. RTS_DEFAULT means that it was not given, and acts as RTS_AUTO. */
enum rts_mode { RTS_DEFAULT, RTS_AUTO, RTS_ON, RTS_OFF };

enum rts_way_in {
    ROUTE_NONE,        /* There will be no report. */
    ROUTE_MACHINE,     /* We add -tFILE --machine-readable, as arguments or by injection. */
    ROUTE_ARGUMENT,    /* We add +RTS -s -RTS, and take the report out of stderr. */
    ROUTE_ENVIRONMENT, /* We add -s to GHCRTS, and take the reports out of stderr. */
    ROUTE_USER_STDERR, /* The user asked for a report on stderr, and we only read it. */
    ROUTE_USER_FILE,   /* The user asked for a report in a file, and we only read it. */
};

struct rts_route {
    enum rts_way_in way_in;
    char *user_flags;            /* The RTS flags that are in force before ours, or NULL. */
    struct strvec added_flags;   /* Those of --rts-flags, and then our own. */
    struct injection *injection; /* NULL if all that we add goes in the arguments or in GHCRTS. */
    char *user_file;             /* The file of a ROUTE_USER_FILE. */
    bool is_own_file;            /* One of our own flags names that file. */
    bool indirect; /* The report will come from a descendant, so there must be only one. */
    /* These two are for ROUTE_NONE. */
    char *obstacle; /* Why there is no route, and the cure. Results store this text. */
    bool expected;  /* The user probably wanted figures, and should be warned. */
};

struct rts_request {
    char *const *arguments; /* Those after the program's name. They end with NULL. */
    const char *ghcrts;     /* The value that the program would inherit, or NULL. */
    const char *flags;      /* The value of --rts-flags, or NULL. */
    char *const *own_flags; /* Those that our collectors need. They end with NULL, or are NULL. */
    enum rts_mode mode;
    bool built; /* We built the program, so its link mode was not chosen to keep us out. */
};

/*
 * Adds the user's flags in the order in which the runtime reads them, so the last of a kind wins.
 */
void rts_user_flags(struct strvec *flags, const struct target *target,
                    const struct rts_request *request);
/* Adds the WORDS between +RTS and -RTS to FLAGS, and those that the program gets to REST. */
void rts_split_arguments(char *const *words, struct strvec *flags, struct strvec *rest);
/* Returns the last of the FLAGS that asks for a report, or NULL. */
const char *rts_report_flag(const struct strvec *flags);
/* Fails, with the cause, unless any flags can be given to the program. */
MUST_USE struct error *rts_check_takes_flags(const struct target *target);

/* It fails if the request's flags cannot be given to the program. */
MUST_USE struct error *rts_route_init(struct rts_route *route, const struct target *target,
                                      const struct rts_request *request);
void rts_route_deinit(struct rts_route *route);

/* Names the route for people, or returns NULL for ROUTE_NONE. Results store it as "rts source". */
const char *rts_route_name(const struct rts_route *route);
/*
 * Adds our flags to the route's injection if it has one, and otherwise to the ARGUMENTS that go
 * right after the program's name. FILE is for ROUTE_MACHINE.
 */
MUST_USE struct error *rts_route_pass_flags(struct rts_route *route, const char *file,
                                            struct strvec *arguments);
/* Returns the program's new GHCRTS=... entry for the caller to free, or NULL if it needs none. */
char *rts_route_environment(const struct rts_route *route, const char *ghcrts);
