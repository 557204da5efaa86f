/* ghc-perf heap: what is alive, what grows, and what holds it. */
#include "cli/profiling.h"
#include "ghc-perf/heap/profiling.h"

struct heap_command_options {
    struct profiling_options profiling;
    struct heap_plan heap;
};

static struct error *attach(struct attachment attachment, const void *plan, struct results *results)
{
    return heap_profile_attached(attachment, plan, results);
}

static struct error *heap(void *data, char **operands, int *status)
{
    struct heap_command_options *options = data;
    struct profiler profiler = {&heap_collector, &options->heap};
    return profile_program(&options->profiling, profiler, attach, operands, status);
}

#define FIELD(name) offsetof(struct heap_command_options, name)

const struct command heap_command = {
    .name = "heap",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "say what is alive in a program, and what holds it",
    .details =
        "Run a Haskell PROGRAM as 'run' does, or attach to one with -p, and take censuses of "
        "its heap. The report says which constructors, thunks, arrays and stacks grow, and "
        "what keeps them alive. It needs no special build, and no root.",
    .groups = (const struct option_group[]){{heap_options, FIELD(heap)},
                                            {attach_options, FIELD(profiling)},
                                            {plan_options, FIELD(profiling.measure.plan)},
                                            {output_options, FIELD(profiling.measure.destination)},
                                            {saving_options, FIELD(profiling.measure.destination)},
                                            {page_format_options, FIELD(profiling.measure.report)},
                                            {detail_options, FIELD(profiling.measure.report)},
                                            {summarize_options, FIELD(profiling.measure)},
                                            {quiet_options, FIELD(profiling.measure)},
                                            {0}},
    .takes_program = true,
    .options_size = sizeof(struct heap_command_options),
    .run = heap,
    .release = measure_options_release,
};
