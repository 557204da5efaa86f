/* ghc-perf run: measure a program. */
#include "cli/measuring.h"

static struct error *run(void *options, char **operands, int *status)
{
    return measure_program(options, (struct profiler){0}, operands, status);
}

const struct command run_command = {
    .name = "run",
    .usage = "[OPTION...] [--] PROGRAM [ARG...]",
    .purpose = "measure a program (the default)",
    .details =
        "Run PROGRAM, once unless -r says otherwise, and record its times and memory, the figures "
        "of GHC's runtime, and the counters asked for. The results go to NAME.perf.json unless -o "
        "names a file.",
    .groups =
        (const struct option_group[]){
            {plan_options, offsetof(struct measure_options, plan)},
            {output_options, offsetof(struct measure_options, destination)},
            {saving_options, offsetof(struct measure_options, destination)},
            {summarize_options, 0},
            {format_options, offsetof(struct measure_options, report)},
            {detail_options, offsetof(struct measure_options, report)},
            {quiet_options, 0},
            {0}},
    .takes_program = true,
    .options_size = sizeof(struct measure_options),
    .run = run,
    .release = measure_options_release,
};
