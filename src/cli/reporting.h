/* The options that shape a report, and the summary that `run` and `show` print. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/render/style.h"
#include "ghc-perf/results/results.h"

struct report_options {
    enum report_format format;
    bool all, tree;
    const char *callers, *flamegraph;
    struct strvec own; /* Only a command that takes view_options must release this. */
};

/* Each of these tables fills a struct report_options. */
extern const struct option_spec format_options[], page_format_options[], detail_options[],
    view_options[];

struct style report_style(const struct report_options *options);

/* What print_summaries prints. */
enum summary_parts {
    SUMMARY_REPORT = 1 << 0,   /* The report, on stdout. */
    SUMMARY_WARNINGS = 1 << 1, /* The warnings about its figures, on stderr. */
    SUMMARY_FRESH = 1 << 2,    /* The results were measured just now; see struct summary_view. */
};

/*
 * Prints the summary of each pool, with its profile if it has one, and writes the flame graph that
 * the options ask for. If a profile cannot be read rightly, it fails and prints nothing.
 */
MUST_USE struct error *print_summaries(const struct results *results,
                                       const struct report_options *options, unsigned parts);
