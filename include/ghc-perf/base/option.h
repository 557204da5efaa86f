/* Options as tables: one row gives an option's name, help and the field that it sets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "ghc-perf/base/error.h"

struct option_spec;

/* Stores VALUE (NULL for a flag) in FIELD. Texts are borrowed, so VALUE must outlive the field. */
typedef struct error *option_setter(const struct option_spec *spec, const char *value, void *field);

struct option_spec {
    const char *name;    /* NULL ends a table */
    char letter;         /* or 0 */
    const char *metavar; /* NULL for a flag; "[X]" if the value is optional */
    option_setter *set;
    size_t offset;
    const char *help;
    /* If set, the option also takes the further words that pass this test, when "--" ends them. */
    bool (*takes_word)(const char *word);
};

option_setter option_flag;     /* bool */
option_setter option_text;     /* const char *, not empty */
option_setter option_list;     /* struct strvec */
option_setter option_count;    /* unsigned, from 0 */
option_setter option_positive; /* unsigned, from 1 */
option_setter option_seconds;  /* double, from a number with an optional ms, s, m or h */
option_setter option_choice;   /* an enum, by its place in the metavar "a|b|c", from 1 */
option_setter option_shell;    /* const char *, /bin/sh if no value is given */

/* NULL if the table has none. */
const struct option_spec *option_named(const struct option_spec *table, const char *name);
/* Sets the option's field in TARGET. An error names the option. */
MUST_USE struct error *option_apply(const struct option_spec *spec, const char *value,
                                    void *target);
