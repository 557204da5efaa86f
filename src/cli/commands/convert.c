/* ghc-perf convert: merge, import and export. */
#include "cli/console.h"
#include "cli/publishing.h"
#include "cli/saving.h"
#include "ghc-perf/analysis/profile_choice.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/formats/load.h"
#include "ghc-perf/history/origin.h"
#include "ghc-perf/results/context.h"

struct convert_options {
    struct origin origin;
    struct destination destination;
    const char *name;
    enum profile_choice on;
};

/* Writes a format that has an export function. The samples are moved out of RESULTS. */
static struct error *export_results(struct convert_options *options, struct results *results)
{
    AUTO(side_deinit) struct side side = {0};
    AUTO_STRVEC(texts);
    AUTO_STRBUF(out);
    struct origin origin = options->origin;
    results_merge(&side.results, results, NULL);
    side_arrange(&side);
    TRY(origin_complete(&origin, &texts));
    warn_of_left_out_runs(&side, &console_warner);
    TRY(options->destination.format->export(&side, &origin, &console_warner, &out));
    return atomic_file_write(options->destination.path, strbuf_span(&out));
}

static struct error *convert(void *data, char **operands, int *status)
{
    struct convert_options *options = data;
    AUTO_RESULTS(results);
    if (!*operands)
        return error_new("no file to convert; try 'ghc-perf convert a.json b.json -o all.tsv'");
    if (!options->destination.path && !options->destination.format)
        return error_new("nowhere to write; give -o FILE, or --to FORMAT for standard output");
    if (!options->destination.path)
        options->destination.path = "-";
    TRY(destination_check(&options->destination));
    const struct format *format = options->destination.format;
    bool holds_less = options->on != CHOICE_NONE || (format && !format->lossless);
    for (char **path = operands; *path; path++) {
        if (holds_less && path_same_file(options->destination.path, *path))
            return error_new(
                "%s would be overwritten by an export that holds less; give -o another file",
                *path);
        TRY(results_load(*path, options->name, &console_warner, &results));
    }
    TRY(profiles_choose(&results, options->on));
    if (format && format->export)
        return export_results(options, &results);
    if (options->origin.metrics.count)
        return error_new("--metric goes with a format for a server, such as --to lnt, codespeed or "
                         "gipeda; the others keep everything");
    return destination_save(&options->destination, &results, &console_warner);
}

static const struct option_spec own_options[] = {
    {"name", 'n', "NAME", option_text, offsetof(struct convert_options, name),
     "name the benchmark of a file that names none (default: the file's name)"},
    {"on", 0, PROFILE_CHOICES, option_choice, offsetof(struct convert_options, on),
     "keep only the profiles of this kind; a .prof file has time and allocation"},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .usage = "[OPTION...] FILE... -o FILE",
    .purpose = "merge, import and export results",
    .details = "Read every FILE, in any form that 'show' reads, and write all their results as one "
               "file. Each batch stays a batch of its own.",
    .groups =
        (const struct option_group[]){
            {output_options, offsetof(struct convert_options, destination)},
            {saving_options, offsetof(struct convert_options, destination)},
            {own_options, 0},
            {origin_options, 0},
            {lnt_origin_options, 0},
            {codespeed_origin_options, 0},
            {0}},
    .options_size = sizeof(struct convert_options),
    .run = convert,
    .release = origin_release,
};
