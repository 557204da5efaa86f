/*
 * Placeholders are the names in braces, such as {stem} or {variant}, that stand for a glob's match
 * or a variant in a benchmark's settings. Any other text in braces is left alone.
 */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

struct placeholders {
    struct strvec pairs; /* A name with its braces, its value, the next name, and so on. */
};

void placeholders_deinit(struct placeholders *placeholders);
/* Sets {path}, {dir}, {file}, {stem}, and {1}, {2}, ... for what each * of GLOB matched. */
void placeholders_of_match(struct placeholders *placeholders, const char *glob, const char *path);
void placeholders_set(struct placeholders *placeholders, const char *name, const char *value);
/*
 * Returns TEXT with its placeholders replaced, for the caller to free. If TEXT is a COMMAND, each
 * value is quoted, so that it stays part of one word.
 */
char *placeholders_fill(const struct placeholders *placeholders, const char *text, bool command);

/* Adds the paths under FOLDER that match GLOB. They are sorted, and relative to FOLDER. */
void glob_list(const char *folder, const char *glob, struct strvec *paths);
