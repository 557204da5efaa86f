/* Who owns an address. A name is never guessed: docs/profile.md says what each form means. */
#pragma once

#include "ghc-perf/ghc/activity.h"
#include "ghc-perf/profile/process.h"

struct function {
    char *name, *module, *package;
    bool named; /* by a symbol that holds the address */
    struct code_role role;
    uint64_t start;
};

struct functions {
    struct interner keys;
    ARRAY(struct function) items;
};

/* The number of the function at LOCATION. */
uint32_t functions_find(struct functions *functions, const struct objects *objects,
                        struct location location);
void functions_deinit(struct functions *functions);
