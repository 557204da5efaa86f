/* --cachegrind: simulated counts from valgrind, in a pass of their own. */
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/system/scratch.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"

/* Each cache's size, ways and line size are fixed, so that all machines give the same counts. */
#define GEOMETRY "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"
#define GEOMETRY_NOTE "cachegrind: 32 KiB 8-way first-level caches, 8 MiB 16-way last level"

struct cachegrind {
    struct collector base;
    struct scratch folder;
    struct interner events;
    ARRAY(uint64_t) totals; /* The count of each event, over all processes of the last run. */
    bool forked;            /* A child was forked and did not exec. */
    bool replaced;          /* The program itself called exec. */
};

static bool next_word(struct span *rest, struct span *word)
{
    while (span_split(rest, " ", word))
        if (word->length)
            return true;
    return false;
}

/* Returns the rest of the last line that starts with KEY, which is empty if there is none. */
static struct span line_after(struct span text, const char *key)
{
    struct span found = span_of("");
    struct span line;
    while (span_line(&text, &line))
        if (span_eat(&line, key))
            found = line;
    return found;
}

/* Adds the counts in one process's file to the totals. Returns false if the file is not whole. */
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

/* Looks in one process's log for a fork or an exec, either of which makes the counts inexact. */
static void read_log(struct cachegrind *cachegrind, const char *path)
{
    AUTO_STRBUF(text);
    struct span first;
    failed(file_read(path, &text));
    struct span rest = strbuf_span(&text);
    /* The log's clock starts at 0 after an exec, but not after a fork alone. */
    if (span_line(&rest, &first) && !span_starts(first, "==00:00:00:00.000 "))
        cachegrind->forked = true;

    /* If the spawner's own child names another command than ours, it has called exec. */
    const char *program = cachegrind->base.job->words.items[0];
    AUTO_FREE char *our_parent = xasprintf(" Parent PID: %d\n", cachegrind->base.pass->spawner.pid);
    AUTO_FREE char *our_command = xasprintf(" Command: %s", program);
    if (span_find(rest, our_parent) && !span_find(rest, our_command) && !strchr(program, ' '))
        cachegrind->replaced = true;
}

/*
 * Each process writes log.PID from its start, and out.PID with its counts when it ends. Returns why
 * the counts cannot be used, or NULL.
 */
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

/* Returns an error only under --require-events. */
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
    AUTO_FREE char *failed_run = NULL;
    if (failure)
        failed_run = xasprintf(
            "the program failed only under valgrind (%s); try it with valgrind --tool=none",
            failure);
    const char *problem = failed_run ? failed_run : read_folder(cachegrind);
    if (problem) {
        job_report_missing(job, note_missing(job, problem));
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

/* In such an option valgrind replaces %p by the process ID, so a % in FOLDER is doubled. */
static char *file_option(const char *option, const char *folder, const char *stem)
{
    struct strbuf text = {0};
    strbuf_puts(&text, option);
    for (; *folder; folder++)
        strbuf_repeat(&text, *folder, *folder == '%' ? 2 : 1);
    strbuf_printf(&text, "/%s.%%p", stem);
    return strbuf_take(&text);
}

/* The launch takes ownership of VALGRIND, the path of that program. */
static void wrap_in_valgrind(struct launch *launch, char *valgrind, const char *folder)
{
    /* From valgrind 3.21 on, the cache is not simulated unless asked for. */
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
    AUTO_FREE char *by_shell = launch_shell_command(launch);
    if (by_shell)
        strvec_extend(&arguments, (char *[]){"/bin/sh", "-c", by_shell, NULL});
    strvec_extend(&arguments, launch->arguments.items);
    strvec_deinit(&launch->arguments);
    launch->arguments = arguments;
    free(launch->path);
    launch->path = valgrind;
}

static struct error *setup(const struct collector_type *type, struct job *job,
                           struct pass *main_pass)
{
    if (!job->plan->cachegrind || main_pass->kind != PASS_MAIN)
        return NULL;
    AUTO_FREE char *valgrind = NULL;
    if (failed(process_env_find_program(&job->base.env, "valgrind", &valgrind)))
        return note_missing(job,
                            "valgrind is not installed; on Debian: sudo apt-get install valgrind");
    struct pass *pass;
    TRY(pass_create(job, PASS_SIMULATED, &pass));
    struct cachegrind *cachegrind = pass_add_collector(pass, type, job);
    TRY(error_hint(scratch_create(&cachegrind->folder, scratch_folder()),
                   "set TMPDIR to a writable folder"));
    wrap_in_valgrind(&pass->launch, TAKE(valgrind), cachegrind->folder.path);
    job_note(job, KEY_COUNTER_SOURCE, GEOMETRY_NOTE);
    return NULL;
}

const struct collector_type cachegrind_collector = {
    .size = sizeof(struct cachegrind),
    .setup = setup,
    .before_run = before_run,
    .record = record,
    .destroy = destroy,
};
