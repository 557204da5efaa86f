#include "ghc-perf/cli/saving.h"

#include "ghc-perf/base/atomic_file.h"
#include "ghc-perf/base/file.h"
#include "ghc-perf/cli/console.h"

static struct error *set_format(const struct option_spec *spec, const char *value, void *field)
{
    return format_named(value, field);
}

const struct option_spec destination_options[] = {
    {"output", 'o', "FILE", option_text, offsetof(struct destination, path),
     "save the results in FILE: JSON or CSV by its extension, else TSV; - is stdout"},
    {"append", 'a', NULL, option_flag, offsetof(struct destination, append),
     "add to the results that FILE holds"},
    {"to", 0, "FORMAT", set_format, offsetof(struct destination, format),
     "save as json, tsv or csv, whatever the extension"},
    {0},
};

struct error *check_paths(const struct plan *plan, const char *program,
                          const struct destination *destination)
{
    enum { WRITTEN = 3 };
    const struct {
        const char *role, *path;
    } files[] = {
        {"--output", destination->path},
        {"--stdout", plan_stdout_file(plan)},
        {"--metrics", plan->metrics_path},
        {"--stdin",
         plan->stdin_path && !equal(plan->stdin_path, "-") ? plan->stdin_path : "/dev/stdin"},
        {"--expect-stdout", plan->expected_stdout},
        {"the program", program},
    };
    for (size_t i = 0; i < WRITTEN; i++) {
        for (size_t j = i + 1; files[i].path && j < COUNT_OF(files); j++) {
            bool figures_on_stdout = i == 1 && j == 2; /* a program may print its figures */
            if (files[j].path && !figures_on_stdout && !equal(files[i].path, "-") &&
                path_same_file(files[i].path, files[j].path))
                return error_new(
                    "%s is both %s and %s, and would be overwritten; give %s another file",
                    files[i].path, files[i].role, files[j].role, files[i].role);
        }
    }
    return destination->path ? destination_check(destination) : NULL;
}

struct error *save_measurements(const struct destination *destination,
                                const struct results *results)
{
    struct error *error = destination_save(destination, results, &console_warner);
    AUTO_FREE char *rescued = error ? results_rescue(results) : NULL;
    return rescued ? error_hint(error, "the results are saved in %s instead", rescued) : error;
}
