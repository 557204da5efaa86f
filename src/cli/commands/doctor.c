/* `ghc-perf doctor` reports what stands in the way of measuring, and how to cure it. */
#include "cli/console.h"
#include "cli/reporting.h"
#include "ghc-perf/render/checkup.h"

static struct error *doctor(void *options, char **operands, int *status)
{
    AUTO(checkup_deinit) struct checkup checkup = {0};
    if (*operands)
        TRY(checkup_program(&checkup, operands));
    checkup_access(&checkup);
    checkup_noise(&checkup);
    AUTO_STRBUF(out);
    struct style style = report_style(options);
    checkup_render(&out, &style, &checkup);
    return console_print(&out);
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "[OPTION...] [PROGRAM [ARG...]]",
    .purpose = "say what works here, what adds noise, and the cures",
    .details = "Report what can be measured on this machine and what makes runs vary, each with "
               "the command that cures it. With PROGRAM, also say what it is and which figures it "
               "will give. Nothing is changed, and PROGRAM is not run.",
    .groups = (const struct option_group[]){{format_options, 0}, {0}},
    .takes_program = true,
    .options_size = sizeof(struct report_options),
    .run = doctor,
};
