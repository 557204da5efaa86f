/* What a benchmark is asked to do. Where that has changed, its figures say nothing of the code. */
#pragma once

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/batch.h"

/* The texts are borrowed, and NULL where they are not known. */
struct definition {
    const char *command, *variables, *input, *preparation;
    const char *directory;    /* "" for the suite's own */
    struct strvec parameters; /* KEY=VALUE */
};

void definition_of_batch(struct definition *definition, const struct batch *batch);
void definition_deinit(struct definition *definition);
#define AUTO_DEFINITION(name) AUTO(definition_deinit) struct definition name = {0}

/* How much of two definitions must agree. Each includes those before it. */
enum likeness {
    ALIKE_IN_PARAMETERS,
    ALIKE_IN_ARGUMENTS, /* and in variables, input, preparation and directory */
    ALIKE_IN_PROGRAM,   /* by its name, in whatever folder */
};

/* "its command changed from 'A' to 'B'", for the caller to free; NULL if they are alike. */
char *definition_change(const struct definition *from, const struct definition *to,
                        enum likeness likeness);
