/* Checks a program's output, as it streams past, against the text that it is expected to be. */
#pragma once

#include "ghc-perf/base/span.h"

/* The caller sets the first two fields, and leaves the rest zeroed. */
struct expectation {
    const struct span *text;  /* If it is NULL, any output will do. */
    bool ignores_line_breaks; /* CR and LF count on neither side. */
    size_t matched;           /* The bytes of the text that have come. */
    bool differs;
};

void expectation_feed(struct expectation *expectation, struct span bytes);
/* Once the output has ended, returns the text's first line that did not come as it is, or 0. */
size_t expectation_mismatch(const struct expectation *expectation);
