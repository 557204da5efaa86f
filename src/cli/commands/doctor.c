/* `ghc-perf doctor` reports what stands in the way of measuring, and how to cure it. */
#include "cli/console.h"
#include "cli/reporting.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/render/checkup.h"

struct doctor_options {
    struct report_options report;
    const char *cabal;
};

static const struct option_spec own_options[] = {
    {"cabal", 0, "TARGET", option_text, offsetof(struct doctor_options, cabal),
     "take this target of the cabal project here as the program"},
    {0},
};

static struct error *doctor(void *data, char **operands, int *status)
{
    const struct doctor_options *options = data;
    AUTO_STRVEC(words);
    if (options->cabal)
        strvec_adopt(&words, xasprintf(CABAL_PREFIX "%s", options->cabal));
    strvec_extend(&words, operands);
    AUTO(checkup_deinit) struct checkup checkup = {0};
    if (words.count)
        TRY(checkup_program(&checkup, words.items));
    checkup_access(&checkup);
    checkup_noise(&checkup);
    AUTO_STRBUF(out);
    struct style style = report_style(&options->report);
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
    .groups =
        (const struct option_group[]){
            {own_options, 0}, {format_options, offsetof(struct doctor_options, report)}, {0}},
    .takes_program = true,
    .options_size = sizeof(struct doctor_options),
    .run = doctor,
};
