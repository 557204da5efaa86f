#include "ghc-perf/ghc/harness/harness.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/results/metric.h"

/* A sample may be charged a block of 4 kB for criterion's own arrays. */
const struct harness criterion_harness = {
    .name = "criterion",
    .own_text = "built with criterion ",
    .file_option = "--json",
    .fixing_arguments = "--iters 1000 NAME",
    .stray_bytes = 4096,
};

/* A sample may be charged a chunk of stack, which has 32 kB. */
const struct harness tasty_bench_harness = {
    .name = "tasty-bench",
    .own_text = "Name,Mean (ps),",
    .file_option = "--csv",
    .fixing_arguments = "--stdev Infinity --pattern NAME",
    .stray_bytes = 32768,
};

static const struct harness *const harnesses[] = {&criterion_harness, &tasty_bench_harness};

const struct harness *harness_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(harnesses); i++)
        if (equal_or_null(name, harnesses[i]->name))
            return harnesses[i];
    return NULL;
}

/* A version follows the package's name, which tells criterion from criterion-measurement. */
static bool is_library_of(struct span library, const char *package)
{
    return span_eat(&library, "libHS") && span_eat(&library, package) && span_eat(&library, "-") &&
           library.length && isdigit((unsigned char)library.data[0]);
}

const struct harness *harness_of_program(const struct strvec *needed, struct span data)
{
    for (size_t i = 0; i < COUNT_OF(harnesses); i++) {
        for (size_t j = 0; j < needed->count; j++)
            if (is_library_of(span_of(needed->items[j]), harnesses[i]->name))
                return harnesses[i];
        if (span_find(data, harnesses[i]->own_text))
            return harnesses[i];
    }
    return NULL;
}

/* Returns the value of the long OPTION, which is "" if it has none, or NULL if it is not given. */
static const char *option_value(char *const *arguments, const char *option)
{
    for (; *arguments; arguments++) {
        struct span rest = span_of(*arguments);
        if (!span_eat(&rest, option))
            continue;
        if (!rest.length)
            return or_empty(arguments[1]);
        if (span_eat(&rest, "="))
            return rest.data;
    }
    return NULL;
}

bool harness_has_option(char *const *arguments, const char *option)
{
    return option_value(arguments, option) != NULL;
}

/* Short options that belong to the runtime, as in +RTS -n2m or -l, are not the harness's. */
static bool has_short_option(char *const *arguments, const char *option)
{
    bool is_of_runtime = false;
    for (; *arguments; arguments++) {
        if (equal(*arguments, "+RTS"))
            is_of_runtime = true;
        else if (equal(*arguments, "-RTS") || equal(*arguments, "--RTS"))
            is_of_runtime = false;
        else if (!is_of_runtime && starts_with(*arguments, option))
            return true;
    }
    return false;
}

static bool runs_no_benchmark(char *const *arguments)
{
    static const char *const options[] = {"--help", "--list", "--list-tests", "--version"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (harness_has_option(arguments, options[i]))
            return true;
    return has_short_option(arguments, "-l") || has_short_option(arguments, "-h");
}

/* Each of tasty's options can also be given by a variable. */
static const char *tasty_setting(char *const *arguments, const char *option,
                                 const struct process_env *env, const char *variable)
{
    const char *value = option_value(arguments, option);
    return value ? value : process_env_get(env, variable);
}

bool harness_sets_pace(const struct harness *harness, char *const *arguments,
                       const struct process_env *env)
{
    if (runs_no_benchmark(arguments))
        return false;
    if (harness == &tasty_bench_harness)
        return !equal_or_null(tasty_setting(arguments, "--stdev", env, "TASTY_STDEV"), "Infinity");
    return !harness_has_option(arguments, "--iters") && !has_short_option(arguments, "-n");
}

const char *tasty_bench_clock(char *const *arguments, const struct process_env *env)
{
    static const struct {
        const char *mode, *metric;
    } clocks[] = {
        {"cpu", METRIC_CPU},
        {"wall", METRIC_WALL},
        {"mutcpu", PATH_RTS "//mut_cpu_seconds"},
        {"mutwall", PATH_RTS "//mut_wall_seconds"},
    };
    const char *mode = tasty_setting(arguments, "--time-mode", env, "TASTY_TIME_MODE");
    if (!mode)
        return METRIC_CPU;
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (equal(mode, clocks[i].mode))
            return clocks[i].metric;
    return NULL;
}
