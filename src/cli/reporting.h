/* The options that shape a report, and the summary that `run` and `show` print. */
#pragma once

#include "cli/command.h"
#include "ghc-perf/render/style.h"
#include "ghc-perf/results/results.h"

struct report_options {
    enum report_format format;
    bool all, tree;
    const char *callers, *flamegraph;
};

/* Each fills a struct report_options. */
extern const struct option_spec format_options[], detail_options[], view_options[];

struct style report_style(const struct report_options *options);

enum summary_parts {
    SUMMARY_REPORT = 1 << 0,
    SUMMARY_DOUBTS = 1 << 1,
    SUMMARY_FRESH = 1 << 2, /* see struct summary_view */
};

/* With the profiles, if there are any; and writes the flame graph that the options ask for. */
MUST_USE struct error *print_summaries(const struct results *results,
                                       const struct report_options *options, unsigned parts);
