#include "ghc-perf/results/context_key.h"

static const struct context_key_info keys[CONTEXT_KEYS] = {
    [KEY_UNKNOWN] = {NULL, CONTEXT_INCIDENTAL},
    [KEY_PARAMETER] = {NULL, CONTEXT_BENCHMARK},

    [KEY_CPU] = {"cpu", CONTEXT_MACHINE},
    [KEY_HOST] = {"host", CONTEXT_MACHINE},
    [KEY_KERNEL] = {"kernel", CONTEXT_MACHINE},

    [KEY_COMMAND] = {"command", CONTEXT_BENCHMARK},
    [KEY_EXECUTABLE_ID] = {"executable id", CONTEXT_BENCHMARK},
    [KEY_PROGRAM_KIND] = {"program kind", CONTEXT_BENCHMARK},
    [KEY_SHELL] = {"run by shell", CONTEXT_BENCHMARK},
    [KEY_PREPARE] = {"prepare command", CONTEXT_BENCHMARK},
    [KEY_STDIN] = {"standard input", CONTEXT_BENCHMARK},
    [KEY_STDOUT] = {"standard output", CONTEXT_BENCHMARK},
    [KEY_CPU_LIST] = {"cpu list", CONTEXT_BENCHMARK},
    [KEY_ASLR] = {"aslr", CONTEXT_BENCHMARK},
    [KEY_VARIABLES] = {"environment variables", CONTEXT_BENCHMARK},
    [KEY_DIRECTORY] = {"suite directory", CONTEXT_BENCHMARK},
    [KEY_BUILT_BY] = {"built by", CONTEXT_BENCHMARK},
    [KEY_COMPILED_WITH] = {"compiled with", CONTEXT_BENCHMARK},
    [KEY_BUILD_JOBS] = {"parallel builds", CONTEXT_BENCHMARK},
    [KEY_SIZE_OF] = {"size of", CONTEXT_BENCHMARK},
    [KEY_SOURCE_FILE] = {"source file", CONTEXT_BENCHMARK},

    [KEY_GHC_VERSION] = {"ghc version", CONTEXT_BENCHMARK},
    [KEY_RTS_WAY] = {"rts way", CONTEXT_BENCHMARK},
    [KEY_LINK_MODE] = {"link mode", CONTEXT_BENCHMARK},
    [KEY_RTS_FLAGS] = {"rts flags", CONTEXT_BENCHMARK},
    [KEY_RTS_SOURCE] = {"rts source", CONTEXT_BENCHMARK},
    [KEY_GC_TRACE] = {"gc trace", CONTEXT_BENCHMARK},

    [KEY_ESTIMATED] = {"estimated", CONTEXT_BENCHMARK, FORM_CAVEAT},
    [KEY_COUNTER_SOURCE] = {"counter source", CONTEXT_BENCHMARK},
    [KEY_SAMPLED] = {"taken under sampling", CONTEXT_BENCHMARK},
    [KEY_PROFILE_EVENT] = {"profile event", CONTEXT_BENCHMARK},
    [KEY_ATTACHED] = {"attached to", CONTEXT_BENCHMARK},
    [KEY_COST_CENTRES] = {"cost centres in", CONTEXT_BENCHMARK},
    [KEY_GHC_TIMINGS] = {"phases timed by", CONTEXT_BENCHMARK},

    [KEY_HARNESS] = {"iterations timed by", CONTEXT_BENCHMARK},
    [KEY_PART_OF] = {"part of", CONTEXT_BENCHMARK},
    [KEY_RUNS_ARE] = {"runs are", CONTEXT_BENCHMARK},
    [KEY_PACED_BY] = {"paced by", CONTEXT_INCIDENTAL},

    [KEY_DECLARED_UNIT] = {"unit", CONTEXT_BENCHMARK, FORM_DECLARATION},
    [KEY_DECLARED_DIRECTION] = {"direction", CONTEXT_BENCHMARK, FORM_DECLARATION},
    [KEY_DECLARED_STEADINESS] = {"steadiness", CONTEXT_BENCHMARK, FORM_DECLARATION},
    [KEY_DECLARED_TOLERANCE] = {"tolerance", CONTEXT_BENCHMARK, FORM_DECLARATION},

    [KEY_FORMAT] = {"format", CONTEXT_INCIDENTAL},
    [KEY_TIME] = {"time", CONTEXT_INCIDENTAL},
    [KEY_TOOL_VERSION] = {"tool version", CONTEXT_INCIDENTAL},
    [KEY_FAILED_RUN] = {"failed run", CONTEXT_INCIDENTAL},
    [KEY_FAILED_WARMUP] = {"failed warm-up", CONTEXT_INCIDENTAL},
    [KEY_IGNORED_FAILURE] = {"ignored failure", CONTEXT_INCIDENTAL},
    [KEY_INTERRUPTED] = {"interrupted", CONTEXT_INCIDENTAL},
    [KEY_UNAVAILABLE] = {"unavailable", CONTEXT_INCIDENTAL, FORM_CAVEAT},
    [KEY_DROPPED] = {"dropped figure", CONTEXT_INCIDENTAL},
    [KEY_DISTURBED] = {"disturbed run", CONTEXT_INCIDENTAL},
    [KEY_FIGURES_ONLY] = {"figures only", CONTEXT_INCIDENTAL},

    [KEY_SUITE_SETTINGS] = {"suite settings", CONTEXT_INCIDENTAL},
    [KEY_COMPILER_ID] = {"compiler id", CONTEXT_INCIDENTAL},
    [KEY_SUITE_ROLE] = {"suite role", CONTEXT_INCIDENTAL},
    [KEY_NOT_IN_SUITE] = {"not in suite", CONTEXT_INCIDENTAL},
    [KEY_NOT_REACHED] = {"not reached", CONTEXT_INCIDENTAL},
    [KEY_LEFT_OUT] = {"left out", CONTEXT_INCIDENTAL},

    [KEY_SOURCE_COMMIT] = {"source commit", CONTEXT_INCIDENTAL},
    [KEY_SOURCE_CHANGES] = {"source changes", CONTEXT_INCIDENTAL},
    [KEY_SOURCE_TIME] = {"source time", CONTEXT_INCIDENTAL},
    [KEY_SOURCE_ADDED] = {"source added", CONTEXT_INCIDENTAL},
    [KEY_SOURCE_OUTPUT] = {"source output", CONTEXT_INCIDENTAL},
};

const struct context_key_info *context_key_info(enum context_key key)
{
    return &keys[key];
}

static bool has_name(const struct context_key_info *info, struct span name)
{
    if (!info->name || !span_eat(&name, info->name))
        return false;
    if (info->form == FORM_DECLARATION)
        return span_starts(name, DECLARATION_SEPARATOR);
    return name.length == 0;
}

enum context_key context_key_named(struct span name)
{
    for (unsigned key = 0; key < CONTEXT_KEYS; key++)
        if (has_name(&keys[key], name))
            return key;
    bool is_marker = span_is(name, "batch") || span_is(name, "run");
    return is_marker || span_find(name, " ") ? KEY_UNKNOWN : KEY_PARAMETER;
}
