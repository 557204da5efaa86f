/* With no argument, lists the groups of tests; with one, runs that group. */
#include <stdio.h>

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/base/span.h"
#include "unit.h"

static const struct {
    const char *name;
    int (*run)(void);
} groups[] = {
    {"number", test_number},     {"words", test_words},
    {"wrapper", test_wrapper},   {"binary", test_binary},
    {"verdicts", test_verdicts}, {"change_points", test_change_points},
    {"zcode", test_zcode},       {"report_filter", test_report_filter},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (argc < 2)
            puts(groups[i].name);
        else if (equal(argv[1], groups[i].name))
            return groups[i].run();
    }
    return argc >= 2;
}
