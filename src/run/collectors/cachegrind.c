/* --cachegrind: simulated counts from valgrind, in a pass of their own. */

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/ghc/binary/wrapper.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"
#include "run/pass.h"

/* The same on every machine, so that machines agree: size, ways, and the size of a line. */
#define GEOMETRY "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"
#define GEOMETRY_NOTE "cachegrind: 32 KiB 8-way first-level caches, 8 MiB 16-way last level"

struct cachegrind {
    struct collector base;
    struct scratch folder;
    struct interner events;
    ARRAY(uint64_t) totals; /* by event */
    bool forked, replaced;  /* a child forked without exec; the program itself ran exec */
};

static bool next_word(struct span *rest, struct span *word)
{
    while (span_split(rest, " ", word))
        if (word->length)
            return true;
    return false;
}

/* The rest of the last line that starts with KEY; empty if there is none. */
static struct span line_after(struct span text, const char *key)
{
    struct span found = span_of("");
    struct span line;
    while (span_line(&text, &line))
        if (span_eat(&line, key))
            found = line;
    return found;
}

static bool add_counts(struct cachegrind *cachegrind, const char *path)
{
    AUTO_STRBUF(text);
    if (failed(file_read(path, &text)))
        return false;
    struct span names = line_after(strbuf_span(&text), "events:");
    struct span counts = line_after(strbuf_span(&text), "summary:");
    struct span name;
    struct span digits;
    size_t seen = 0;
    for (uint64_t count; next_word(&names, &name); seen++) {
        if (!next_word(&counts, &digits) || !natural_parse(digits, &count))
            return false;
        uint32_t id = interner_add(&cachegrind->events, name);
        if (id == cachegrind->totals.count)
            ARRAY_PUSH(cachegrind->totals, 0);
        cachegrind->totals.items[id] += count;
    }
    return seen > 0;
}

/* A log starts at time 0 after exec, and later after a fork alone. */
static void read_log(struct cachegrind *cachegrind, const char *path)
{
    AUTO_STRBUF(text);
    struct span first;
    failed(file_read(path, &text));
    struct span rest = strbuf_span(&text);
    cachegrind->forked |= span_line(&rest, &first) && !span_starts(first, "==00:00:00:00.000 ");
    AUTO_FREE char *ours = xasprintf(" Parent PID: %d\n", cachegrind->base.pass->spawner.pid);
    AUTO_FREE char *command = xasprintf(" Command: %s", cachegrind->base.job->words.items[0]);
    cachegrind->replaced |= span_find(rest, ours) && !span_find(rest, command) &&
                            !strchr(cachegrind->base.job->words.items[0], ' ');
}

/* Each process has a log from its start, and counts once it has ended. */
static const char *read_folder(struct cachegrind *cachegrind)
{
    AUTO_STRVEC(files);
    folder_list(cachegrind->folder.path, &files);
    for (size_t i = 0; i < files.count && starts_with(files.items[i], "log."); i++) {
        AUTO_FREE char *log = xasprintf("%s/%s", cachegrind->folder.path, files.items[i]);
        AUTO_FREE char *counts =
            xasprintf("%s/out%s", cachegrind->folder.path, files.items[i] + strlen("log"));
        read_log(cachegrind, log);
        if (!add_counts(cachegrind, counts))
            return "a process of the program was killed, or outlived it, before valgrind wrote its "
                   "counts";
    }
    return cachegrind->totals.count ? NULL : "valgrind wrote no counts";
}

static void note_inexact(struct job *job, const char *why)
{
    if (job_note(job, KEY_ESTIMATED, FIGURES_OF_CACHEGRIND ": inexact, as %s", why))
        warner_say(job->warner, "cachegrind's counts are inexact, as %s", why);
}

static struct error *before_run(struct collector *collector)
{
    struct cachegrind *cachegrind = (struct cachegrind *)collector;
    folder_empty(cachegrind->folder.path);
    interner_deinit(&cachegrind->events);
    cachegrind->totals.count = 0;
    return NULL;
}

static struct error *note_missing(struct job *job, const char *why)
{
    if (job_note(job, KEY_UNAVAILABLE, FIGURES_OF_CACHEGRIND ": %s", why) &&
        !job->plan->require_events)
        warner_say(job->warner, "cachegrind's counts are unavailable: %s", why);
    return job->plan->require_events ? error_new("--require-events: cachegrind: %s", why) : NULL;
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct cachegrind *cachegrind = (struct cachegrind *)collector;
    struct job *job = collector->job;
    const char *failure = collector->pass->failure;
    AUTO_FREE char *failed_run =
        failure
            ? xasprintf(
                  "the program failed only under valgrind (%s); try it with valgrind --tool=none",
                  failure)
            : NULL;
    const char *problem = failed_run ? failed_run : read_folder(cachegrind);
    if (problem) {
        job_set_unmet(job, note_missing(job, problem));
        return;
    }
    for (uint32_t id = 0; id < cachegrind->totals.count; id++)
        job_record(job, PATH_CACHEGRIND, interner_text(&cachegrind->events, id),
                   number_natural(cachegrind->totals.items[id]));
    if (cachegrind->forked)
        note_inexact(job, "a child that forks without exec counts its parent's earlier work again");
    /* A plain wrapper script does next to nothing before its exec. */
    if (cachegrind->replaced && !job->target.wrapped)
        note_inexact(job, "what the program did before its exec is not counted");
}

static void destroy(struct collector *collector)
{
    struct cachegrind *cachegrind = (struct cachegrind *)collector;
    scratch_remove(&cachegrind->folder);
    interner_deinit(&cachegrind->events);
    free(cachegrind->totals.items);
}

static char *file_option(const char *option, const char *folder, const char *stem)
{
    struct strbuf text = {0};
    strbuf_puts(&text, option);
    for (; *folder; folder++)
        strbuf_repeat(&text, *folder, *folder == '%' ? 2 : 1);
    strbuf_printf(&text, "/%s.%%p", stem);
    return strbuf_take(&text);
}

static void wrap_in_valgrind(struct launch *launch, char *valgrind, const char *folder)
{
    /* From 3.21 on, the cache is not simulated unless asked for. */
    static char *const options[] = {"valgrind",
                                    "--command-line-only=yes",
                                    "--tool=cachegrind",
                                    "--cache-sim=yes",
                                    "--branch-sim=yes",
                                    GEOMETRY,
                                    "--trace-children=yes",
                                    "--time-stamp=yes",
                                    "--vgdb=no",
                                    NULL};
    struct strvec arguments = {0};
    strvec_extend(&arguments, options);
    strvec_adopt(&arguments, file_option("--cachegrind-out-file=", folder, "out"));
    strvec_adopt(&arguments, file_option("--log-file=", folder, "log"));
    strvec_add(&arguments, "--");
    AUTO_FREE char *by_shell = wrapper_shell_command(launch->path);
    if (by_shell)
        strvec_extend(&arguments, (char *[]){"/bin/sh", "-c", by_shell, NULL});
    strvec_extend(&arguments, launch->arguments.items);
    strvec_deinit(&launch->arguments);
    launch->arguments = arguments;
    free(launch->path);
    launch->path = valgrind;
}

struct error *cachegrind_collector(struct job *job, struct pass *main_pass)
{
    static const struct collector_ops ops = {
        .before_run = before_run, .record = record, .destroy = destroy};
    if (!job->plan->cachegrind || main_pass->kind != PASS_MAIN)
        return NULL;
    AUTO_FREE char *valgrind = NULL;
    if (failed(path_find_program("valgrind", &valgrind)))
        return note_missing(job,
                            "valgrind is not installed; on Debian: sudo apt-get install valgrind");
    struct pass *pass;
    TRY(pass_create(job, PASS_SIMULATED, &pass));
    struct cachegrind *cachegrind = collector_create(job, pass, &ops, sizeof *cachegrind);
    TRY(error_hint(scratch_create(&cachegrind->folder, scratch_folder()),
                   "set TMPDIR to a writable folder"));
    wrap_in_valgrind(&pass->launch, TAKE(valgrind), cachegrind->folder.path);
    job_note(job, KEY_COUNTER_SOURCE, GEOMETRY_NOTE);
    return NULL;
}
