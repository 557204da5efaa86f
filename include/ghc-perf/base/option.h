/*
 * Options as tables. One row gives an option's name, its help, and the field of a struct that it
 * sets. The same rows serve the command line, suite files, the manual and shell completion.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "ghc-perf/base/error.h"

struct option_spec;

/* Stores VALUE (NULL for a flag) in FIELD. Texts are borrowed, so VALUE must outlive the field. */
typedef struct error *option_setter(const struct option_spec *spec, const char *value, void *field);

struct option_spec {
    const char *name;    /* The long name, without dashes. NULL ends a table. */
    char letter;         /* The short name, or 0. */
    const char *metavar; /* The value's name in help: NULL for a flag, "[X]" if it is optional. */
    option_setter *set;
    size_t offset; /* That of the field, in the struct that the table fills. */
    const char *help;
    /*
     * If this is set, the option may have several values in a row. It takes the words after its
     * first value too, provided that they all pass this test and that "--" follows them.
     */
    bool (*takes_word)(const char *word);
    /* If the values come from another table, this returns them as "a|b|c". See option_metavar. */
    char *(*list_choices)(void);
};

/* The common setters, each with the type of its field. */
option_setter option_flag;     /* bool */
option_setter option_text;     /* const char *, not empty */
option_setter option_list;     /* struct strvec */
option_setter option_count;    /* unsigned, from 0 */
option_setter option_positive; /* unsigned, from 1 */
option_setter option_seconds;  /* double, from a number with an optional ms, s, m or h */
option_setter option_bytes;    /* double, from a number with an optional unit such as M or GiB */
option_setter option_choice;   /* an enum, by its place in the metavar "a|b|c", from 1 */
option_setter option_optional_text; /* const char *, "" if no value is given */
option_setter option_shell;         /* const char *, /bin/sh if no value is given */

/* The row of TABLE with this long NAME, or NULL. */
const struct option_spec *option_named(const struct option_spec *table, const char *name);
/* The value's name as help shows it, or NULL for a flag. The caller frees it. */
char *option_metavar(const struct option_spec *spec);
/* Sets the option's field in TARGET. An error names the option. */
MUST_USE struct error *option_apply(const struct option_spec *spec, const char *value,
                                    void *target);
