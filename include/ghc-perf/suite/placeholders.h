/* The {names} that stand for a glob's match or a variant, in a benchmark's settings. */
#pragma once

#include <stdbool.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* Names and their values, in turns. Any other {text} is left alone. */
struct placeholders {
    struct strvec pairs;
};

void placeholders_deinit(struct placeholders *placeholders);
/* Sets {path}, {dir}, {file}, {stem}, and {1}, {2}, ... for what each * of GLOB matched. */
void placeholders_of_match(struct placeholders *placeholders, const char *glob, const char *path);
void placeholders_set(struct placeholders *placeholders, const char *name, const char *value);
/* For the caller to free. In a COMMAND each value is quoted, so that it stays part of one word. */
char *placeholders_fill(const struct placeholders *placeholders, const char *text, bool command);

/* Adds the paths under FOLDER that match GLOB, relative to it and in order. */
void glob_list(const char *folder, const char *glob, struct strvec *paths);
