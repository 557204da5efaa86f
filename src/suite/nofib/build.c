#include "suite/nofib/build.h"

#include <errno.h>
#include <fcntl.h>

#include "ghc-perf/base/random.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/system/workers.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "suite/nofib/compile.h"
#include "suite/nofib/mirror.h"

/* What lies in a build's holder. Its worker leaves either the figures or the failure. */
#define MIRROR "nofib"
#define LOG "log"
#define FIGURES "figures.tsv"
#define FAILURE "failure"

static char *held(const struct nofib_build *build, const char *name)
{
    return xasprintf("%s/%s", build->holder.path, name);
}

static struct error *compile_in_mirror(const struct nofib_build *build)
{
    const struct nofib_program *program = build->benchmark->nofib;
    AUTO_FREE char *mirror = held(build, MIRROR);
    AUTO_FREE char *path = held(build, FIGURES);
    AUTO_CLOSE int log = -1;
    TRY(file_open_in(build->holder.path, LOG, O_WRONLY | O_CREAT | O_APPEND, &log));
    TRY(mirror_create(mirror, program->tree, program->name));
    AUTO(launch_deinit) struct launch base;
    suite_init_launch(build->suite, build->benchmark, &base);
    process_env_move(&base.env, mirror);
    AUTO_FREE char *temporary = path_folder(build->holder.path);
    /* A relative TMPDIR would not be found from the mirror. */
    if (*scratch_folder() != '/')
        variables_set(&base.env.variables, xasprintf("TMPDIR=%s", temporary));
    base.stdout_fd = log;
    base.stderr_fd = log;
    AUTO_RESULTS(figures);
    TRY(nofib_program_check_compiler(program));
    struct error *error = nofib_compile(build->benchmark, &base, &figures);
    TRY(error_first(nofib_program_check_compiler(program), error));
    return tsv_save(path, &figures);
}

/* The builds are started in a random order, so that no compiler is always the first. */
struct work {
    const struct nofib_build *builds;
    const size_t *order;
};

static void work_on(void *data, size_t index)
{
    const struct work *work = data;
    const struct nofib_build *build = &work->builds[work->order[index]];
    AUTO_FREE char *path = held(build, FAILURE);
    struct error *error = compile_in_mirror(build);
    if (error)
        failed(atomic_file_write(path, span_of(error->message)));
    error_destroy(error);
}

/* Returns the benchmark's file for a STREAM such as "stdin", or NULL. What was generated wins. */
static char *find_stream_file(const struct nofib_build *build, const char *stream)
{
    const struct nofib_program *program = build->benchmark->nofib;
    const char *folders[] = {OUTPUT_FOLDER "/", ""};
    const char *modes[] = {nofib_mode_name(program->mode), ""};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        for (size_t j = 0; j < COUNT_OF(modes); j++) {
            AUTO_FREE char *name =
                xasprintf("%s%s.%s%s", folders[i], path_base(program->name), modes[j], stream);
            AUTO_FREE char *path = path_in(build->folder, name);
            if (path_exists(path))
                return TAKE(name);
        }
    }
    return NULL;
}

/* The compiler's first words say more than its exit status does. */
static char *describe_failure(const struct nofib_build *build)
{
    enum { LONGEST_QUOTE = 200 };
    AUTO_STRBUF(reason);
    if (failed(file_read_in(build->holder.path, FAILURE, &reason)))
        strbuf_puts(&reason, "its build ended without a word");
    struct span log = span_trim(strbuf_span(&build->log));
    struct span line;
    /* A boot script echoes its commands after a +, and those are no cause. */
    if (!span_line(&log, &line) || span_starts(line, "+ "))
        return strbuf_take(&reason);
    AUTO_FREE char *first = span_dup(line);
    AUTO_FREE char *quote = text_shortened(first, LONGEST_QUOTE);
    return xasprintf("%s (%s)", reason.data, quote);
}

static struct error *collect(struct nofib_build *build, unsigned jobs)
{
    const struct benchmark *benchmark = build->benchmark;
    const struct nofib_program *program = benchmark->nofib;
    AUTO_FREE char *figures = held(build, FIGURES);
    AUTO_FREE char *jobs_text = jobs > 1 ? xasprintf("%u", jobs) : NULL;
    build->folder = xasprintf("%s/" MIRROR "/%s", build->holder.path, program->name);
    failed(file_read_in(build->holder.path, LOG, &build->log));
    if (path_exists(figures))
        TRY(tsv_load(figures, &build->figures));
    else
        build->failure = describe_failure(build);
    AUTO_FREE char *said = xasprintf("%s%s", strbuf_text(&build->log), or_empty(build->failure));
    if (build->failure && disk_ran_out(folder_room(build->holder.path), span_of(said))) {
        errno = ENOSPC;
        return error_hint(error_errno("cannot build %s in %s", benchmark->name, scratch_folder()),
                          "make room, or set TMPDIR");
    }
    results_add_context(&build->figures, benchmark->name, KEY_COMPILED_WITH,
                        nofib_compiler_command(benchmark));
    results_add_context(&build->figures, benchmark->name, KEY_COMPILER_ID, program->compiler_id);
    results_add_context(&build->figures, benchmark->name, KEY_BUILD_JOBS, jobs_text);
    const char *named_input = *makefile_words(&program->makefile, "STDIN_FILE");
    build->input = named_input ? xstrdup(named_input) : find_stream_file(build, "stdin");
    build->expected_stdout = find_stream_file(build, "stdout");
    build->expected_stderr = find_stream_file(build, "stderr");
    return NULL;
}

struct error *nofib_builds_make(struct nofib_build *builds, size_t count, unsigned jobs)
{
    if (count && folder_forbids_running(scratch_folder()))
        return error_new("no program can run in %s, where nofib is built; set TMPDIR",
                         scratch_folder());
    /* The compiler runs in another folder. */
    AUTO_FREE char *parent = path_absolute(scratch_folder());
    for (size_t i = 0; i < count; i++)
        TRY(error_hint(scratch_create(&builds[i].holder, parent),
                       "set TMPDIR to a writable folder"));
    AUTO_FREE size_t *order = random_order(count);
    TRY(workers_run(count, jobs, work_on, &(struct work){.builds = builds, .order = order}));
    for (size_t i = 0; i < count && !signals_received(); i++)
        TRY(collect(&builds[i], jobs));
    return NULL;
}

void nofib_build_deinit(struct nofib_build *build)
{
    scratch_remove(&build->holder);
    free(build->folder);
    free(build->failure);
    strbuf_deinit(&build->log);
    results_deinit(&build->figures);
    free(build->input);
    free(build->expected_stdout);
    free(build->expected_stderr);
    *build = (struct nofib_build){0};
}

void nofib_build_prepare_run(const struct nofib_build *build, struct plan *plan,
                             struct launch *base)
{
    process_env_move(&base->env, build->folder);
    plan->stdin_path = build->input;
    plan->expected_stdout = build->expected_stdout;
    plan->expected_stderr = build->expected_stderr ? build->expected_stderr : "/dev/null";
    /* These two were for the compiler. */
    plan->ghc = NULL;
    plan->ghc_timings = false;
}
