/* Running a helper program, such as valgrind, for what it prints. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

/* Adds its stdout to OUT. Its input is empty. A status other than 0 is an error. */
MUST_USE struct error *subprocess_capture(char *const *argv, struct strbuf *out);
