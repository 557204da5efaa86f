/* Everything that goes to the user: reports on stdout; progress, warnings and errors on stderr. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/strbuf.h"

/* Prints each message as a warning. */
extern const struct warner console_warner;
/* Prints each message as it is, for progress that should stay on the screen. */
extern const struct warner console_narrator;

/* Returns a warner that prints each warning only once. SEEN must outlive it. */
struct warner console_warner_once(struct interner *seen);

/* Writes to stderr what another program has printed. */
void console_pass_on(struct span text);
void console_error(const char *message);
void console_say(const char *format, ...) PRINTF_LIKE(1, 2);
MUST_USE struct error *console_print(const struct strbuf *report);
/* Whether FD is a terminal on which colour is wanted. */
bool console_has_colour(int fd);

/*
 * Shows a line of progress, on a terminal only. If the measured program SHARES the terminal, the
 * line is left standing, and comes seldom; otherwise the next one replaces it.
 */
void console_progress(bool shared, const char *format, ...) PRINTF_LIKE(2, 3);
void console_clear_progress(void);
