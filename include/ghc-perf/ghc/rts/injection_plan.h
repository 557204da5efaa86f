/* Works out, from a program's file alone, whether and where RTS flags can be injected into it. */
#pragma once

#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/ghc/rts/injection.h"

/* The message for a run in which injector_missed is true. */
#define INJECTION_MISSED                                                                           \
    "the RTS flags did not reach the program, which may have been replaced; link it with -rtsopts"

/*
 * Fills in all but the flags. TARGET is a Haskell program. An error names the obstacle and its
 * cure.
 */
MUST_USE struct error *injection_plan(struct injection *injection, const struct target *target);
/* Adds FLAGS to those that are to be injected. */
MUST_USE struct error *injection_add_flags(struct injection *injection, const struct strvec *flags);
