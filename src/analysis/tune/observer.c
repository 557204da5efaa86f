#include "analysis/tune/observer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "analysis/tune/memory_guard.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/units.h"

enum { CHUNK_SIZE = 1 << 16, LONGEST_COMPLAINT = 200 };

struct observer {
    struct collector base;
    const struct observation *observation;
    struct memory_guard guard;
    int copy; /* Where --stdout sends the output of the present run, or -1. */
};

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    struct observer *observer = pass_add_collector(pass, type, job);
    observer->observation = job->extra_data;
    observer->copy = -1;
    pass->inspections |= SPAWN_SCHEDSTAT;
    double limit = observer->observation->variant->memory_limit;
    return limit > 0 ? memory_guard_init(&observer->guard, pass, limit) : NULL;
}

/* The variant's own plan sends stdout to our file, so the user's choice is served from there. */
static struct error *open_copy(struct observer *observer)
{
    const struct experiment *experiment = observer->observation->experiment;
    const struct plan *plan = &experiment->plan;
    const char *file = plan_stdout_file(plan);
    if (file)
        return file_open_in(experiment->base.env.folder, file, O_WRONLY | O_CREAT | O_TRUNC,
                            &observer->copy);
    if (equal_or_null(plan->stdout_target, "inherit")) {
        const struct launch *base = &experiment->base;
        int fd = plan->stdout_is_taken ? base->stderr_fd : base->stdout_fd;
        observer->copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    return NULL;
}

static struct error *before_run(struct collector *collector)
{
    struct observer *observer = (struct observer *)collector;
    const struct observation *observation = observer->observation;
    if (experiment_seconds_left(observation->experiment) <= 0) {
        observation->variant->met_deadline = true;
        return error_new("the time ran out");
    }
    if (observation->stderr_file >= 0 && ftruncate(observation->stderr_file, 0) != 0)
        return error_errno("cannot empty the file for the program's stderr");
    fd_close(&observer->copy);
    return open_copy(observer);
}

/* Passes the run's output on, and returns its size and its hash as one text. */
static char *read_output(const struct observer *observer)
{
    AUTO_CLOSE int fd = open(observer->observation->output_path, O_RDONLY | O_CLOEXEC);
    AUTO_FREE char *chunk = xcalloc(CHUNK_SIZE, 1);
    uint64_t size = 0;
    uint64_t hash = EMPTY_FNV_HASH;
    ssize_t got;
    while (fd >= 0 && (got = read(fd, chunk, CHUNK_SIZE)) > 0) {
        struct span bytes = {chunk, (size_t)got};
        size += bytes.length;
        hash = span_fnv_hash(hash, bytes);
        if (observer->copy >= 0)
            signals_write(observer->copy, bytes);
    }
    return size ? xasprintf("%" PRIu64 " %" PRIx64, size, hash) : xstrdup("");
}

static void note_output(const struct observer *observer, int status)
{
    struct variant *variant = observer->observation->variant;
    AUTO_FREE char *output = read_output(observer);
    if (!variant->output) {
        variant->output = TAKE(output);
        variant->status = status;
        return;
    }
    if (!equal(variant->output, output))
        variant->output_varies = true;
    if (variant->status != status)
        variant->status_varies = true;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct observer *observer = (const struct observer *)collector;
    const struct observation *observation = observer->observation;
    struct variant *variant = observation->variant;
    bool is_queue_known = outcome->main_queued_ns < outcome->wall_ns;
    variant->queued_share =
        is_queue_known ? (double)outcome->main_queued_ns / (double)outcome->wall_ns : 0;
    double limit = variant->memory_limit;
    /* A run may pass the limit and end between two looks of the guard. */
    bool is_too_large = limit > 0 && (double)outcome->max_rss_kb * 1024 > limit;
    if ((observer->guard.has_killed || is_too_large) && !variant->failure) {
        AUTO_FREE char *size = human_value(limit, UNIT_BYTES);
        variant->failure = xasprintf("it took more than %s of memory", size);
    } else if (outcome->flags & OUTCOME_TIMED_OUT) {
        variant->met_deadline = experiment_seconds_left(observation->experiment) <= 0;
    } else if (!outcome->stop_signal) {
        note_output(observer, outcome->status);
    }
    observation->after_run(observation->data);
}

static void destroy(struct collector *collector)
{
    struct observer *observer = (struct observer *)collector;
    memory_guard_deinit(&observer->guard);
    fd_close(&observer->copy);
}

const struct collector_type observer_collector = {
    .size = sizeof(struct observer),
    .setup = setup,
    .before_run = before_run,
    .after_run = after_run,
    .destroy = destroy,
};

/* GHC starts a fatal message with the program's name, and may add a call stack after it. */
char *observer_complaint(int stderr_file, const char *name)
{
    off_t size = lseek(stderr_file, 0, SEEK_END);
    AUTO_STRBUF(text);
    if (size <= 0 || lseek(stderr_file, size > CHUNK_SIZE ? size - CHUNK_SIZE : 0, SEEK_SET) < 0 ||
        !fd_read_all(stderr_file, &text))
        return NULL;
    struct span rest = strbuf_span(&text);
    struct span line;
    struct span best = span_of("");
    AUTO_FREE char *prefix = xasprintf("%s: ", name);
    while (!span_starts(best, prefix) && span_line(&rest, &line))
        if (span_trim(line).length)
            best = span_trim(line);
    AUTO_FREE char *whole = span_dup(best);
    return best.length ? text_shortened(whole, LONGEST_COMPLAINT) : NULL;
}
