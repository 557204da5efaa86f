/* What the parsers need to build a report. A new report is all zeroes. */
#pragma once

#include "ghc-perf/ghc/rts/report.h"

/*
 * Adds a figure, unless the report has seen its key already. If VALUE is NULL or has underflowed,
 * the key is listed as dropped instead.
 */
void rts_report_add(struct rts_report *report, const char *key, const struct number *value);
void rts_report_deinit(struct rts_report *report);

/*
 * Reads a decimal, and multiplies it by ten to the power of EXPONENT. The decimal has a point, or
 * a comma if the program set its locale.
 */
bool rts_decimal_parse(struct span text, int exponent, struct number *value);
