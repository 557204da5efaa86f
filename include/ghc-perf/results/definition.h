/*
 * A benchmark's definition: what it is asked to do. If that differs between two batches, their
 * figures say nothing about the code, so gates check it before they judge.
 */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/batch.h"

/* The texts are borrowed, and NULL where they are not known. */
struct definition {
    const char *command, *variables, *input, *preparation;
    const char *directory;    /* It is "" for the suite's own folder. */
    struct strvec parameters; /* KEY=VALUE */
};

void definition_of_batch(struct definition *definition, const struct batch *batch);
void definition_deinit(struct definition *definition);
#define AUTO_DEFINITION(name) AUTO(definition_deinit) struct definition name = {0}

/* How much of two definitions must agree. Each level includes those before it. */
enum likeness {
    ALIKE_IN_PARAMETERS,
    ALIKE_IN_ARGUMENTS, /* Also in variables, input, preparation and directory. */
    ALIKE_IN_PROGRAM,   /* Also in the program's name, whatever its folder. */
};

/* A phrase such as "its command changed from 'A' to 'B'", for the caller to free. It is NULL if the
 * two are alike. */
char *definition_change(const struct definition *from, const struct definition *to,
                        enum likeness likeness);
