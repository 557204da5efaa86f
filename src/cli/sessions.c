#include "cli/sessions.h"

#include "cli/console.h"
#include "cli/slurm.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/formats/load.h"

const struct option_spec session_options[] = {
    {"list", 0, NULL, option_flag, offsetof(struct session_options, list),
     "name the benchmarks, and run nothing"},
    {"resume", 0, NULL, option_flag, offsetof(struct session_options, resume),
     "keep the valid results in the output file, and measure the rest"},
    SLURM_OPTION(offsetof(struct session_options, slurm)),
    {0},
};

struct error *list_benchmarks(const struct suite *suite, const struct selection *selection)
{
    AUTO_STRVEC(names);
    if (selection_records_build(selection, suite))
        strvec_add(&names, suite->build.name);
    TRY(selection_list(selection, suite, &names));
    AUTO_STRBUF(out);
    for (size_t i = 0; i < names.count; i++) {
        text_printable(&out, span_of(names.items[i]));
        strbuf_putc(&out, '\n');
    }
    return console_print(&out);
}

/* A stream can take the results only once, at the end. */
static struct error *save_progress(void *data, const struct results *results, bool *saved)
{
    const struct destination *destination = data;
    if (!has_figures(results) || atomic_file_is_direct(destination->path))
        return NULL;
    *saved = true;
    return save_measurements(destination, results);
}

struct session_group group_on_console(const struct measure_options *options,
                                      const struct selection *selection)
{
    return (struct session_group){
        .selection = selection,
        .warner = &console_warner,
        .progress = options->quiet ? NULL : &console_narrator,
        .failures = &console_narrator,
        .save = save_progress,
    };
}

static struct error *load_earlier_results(struct session_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        struct session *session = &group->sessions[i];
        const struct destination *destination = session->save_data;
        if (path_exists(destination->path) && !atomic_file_is_direct(destination->path))
            TRY(results_load(destination->path, NULL, &console_warner,
                             &session->earlier[EARLIER_SAVED]));
    }
    return NULL;
}

/* The tasks lie beside the results, so that the same command finds them again. */
static char *spool_of(const struct session_group *group)
{
    const struct destination *destination = group->sessions->save_data;
    return xasprintf("%s.tasks",
                     atomic_file_is_direct(destination->path) ? "ghc-perf" : destination->path);
}

struct error *measure_sessions(struct session_group *group, const struct session_options *options,
                               int *status, char **what)
{
    AUTO(cluster_request_deinit)
    struct cluster_request request = slurm_request(options->slurm, !group->progress);
    if (request.task) {
        struct error *error = cluster_serve_sessions(&request, group);
        *status = status_after(false);
        return error;
    }
    if (options->resume || options->slurm)
        TRY(load_earlier_results(group));
    AUTO_FREE char *spool = spool_of(group);
    struct error *error = options->slurm ? cluster_measure_sessions(&request, spool, group)
                                         : session_group_measure(group);
    *status = status_after(group->failed);
    if (error && !group->measured)
        return error;
    const char *advice = options->slurm ? "interrupted (the same command goes on); "
                                        : "interrupted (go on with --resume); ";
    *what = xasprintf("%s%u benchmark%s measured, %u failed; the results are",
                      signals_received() ? advice : "", group->measured, plural(group->measured),
                      group->failed);
    return error;
}
