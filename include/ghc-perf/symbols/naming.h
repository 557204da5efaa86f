/* Who owns an address. A name is never guessed: docs/profile.md says what each form means. */
#pragma once

#include "ghc-perf/ghc/rts/classify.h"
#include "ghc-perf/symbols/process.h"

struct function {
    char *name, *module, *package;
    bool named; /* by a symbol or DWARF entry that holds the address */
    struct code_role role;
    uint64_t start;
    bool plumbing;       /* the runtime's own Cmm code */
    size_t place_length; /* of the " (FILE:LINE)" that ends the name, or 0 */
};

struct functions {
    struct interner keys;
    ARRAY(struct function) items;
    bool with_places;          /* Haskell code is named from DWARF too, with its file and line */
    struct interner locations; /* those whose DWARF has been asked, and the function of each */
    ARRAY(uint32_t) answers;
};

/* The number of the function at LOCATION. */
uint32_t functions_find(struct functions *functions, const struct objects *objects,
                        struct location location);

static inline struct span function_short_name(const struct function *function)
{
    return (struct span){function->name, strlen(function->name) - function->place_length};
}

void functions_deinit(struct functions *functions);
