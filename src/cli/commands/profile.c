/* ghc-perf profile: measure, and sample stacks. */
#include "cli/profiling.h"

struct profile_options {
    struct profiling_options profiling;
    struct sampling_plan sampling;
};

static struct error *attach(struct attachment attachment, const void *plan, struct results *results)
{
    attachment.sampling = plan;
    return profile_attached(&attachment, results);
}

static struct error *profile(void *data, char **operands, int *status)
{
    struct profile_options *options = data;
    options->sampling.prefers_haskell_stacks = options->profiling.measure.report.own.count > 0;
    struct profiler profiler = {&sampling_collector, &options->sampling};
    return profile_program(&options->profiling, profiler, attach, operands, status);
}

#define FIELD(name) offsetof(struct profile_options, name)

const struct command profile_command = {
    .name = "profile",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "measure a program, and say where its time goes",
    .details = "Run PROGRAM as 'run' does while sampling its stacks, and report its time by "
               "activity (mutator, GC, ...), "
               "function, module and package. It needs no special build, and no root.",
    .groups = (const struct option_group[]){{sampling_options, FIELD(sampling)},
                                            {attach_options, FIELD(profiling)},
                                            {view_options, FIELD(profiling.measure.report)},
                                            {plan_options, FIELD(profiling.measure.plan)},
                                            {output_options, FIELD(profiling.measure.destination)},
                                            {saving_options, FIELD(profiling.measure.destination)},
                                            {format_options, FIELD(profiling.measure.report)},
                                            {detail_options, FIELD(profiling.measure.report)},
                                            {summarize_options, FIELD(profiling.measure)},
                                            {quiet_options, FIELD(profiling.measure)},
                                            {0}},
    .takes_program = true,
    .options_size = sizeof(struct profile_options),
    .run = profile,
    .release = measure_options_release,
};
