/*
 * Splits the text of a report into tokens: words, numbers and colons. Layout and other punctuation
 * are dropped, so a report gives the same tokens when it is indented, quoted, wrapped anew or run
 * together.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/span.h"

struct tokens {
    struct span *items; /* These point into the text. */
    size_t count, capacity;
};

void tokens_init(struct tokens *tokens, struct span text);
void tokens_deinit(struct tokens *tokens);
/* Whether TOKEN starts with a digit, or with a minus sign and a digit. */
bool token_is_number(struct span token);
