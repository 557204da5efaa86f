/*
 * A report for people as words and numbers. Layout and punctuation are dropped, so that it reads
 * the same when indented, quoted, re-wrapped or run together.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

struct tokens {
    struct span *items; /* a word, a number, or a colon */
    size_t count, capacity;
};

void tokens_init(struct tokens *tokens, struct span text);
void tokens_deinit(struct tokens *tokens);
bool token_is_number(struct span token);
