#include "cluster/dispatch.h"

#include <math.h>
#include <poll.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/base/words.h"

enum {
    MOST_ATTEMPTS = 3,
    MOST_SENT = 1000, /* Slurm's default limit on the size of an array is 1001. */
};

/* All in seconds. The queue is asked less often as the work goes on, to spare its server. */
#define SHORTEST_PAUSE 0.5
#define LONGEST_PAUSE 30.0
#define PAUSE_PER_SECOND_SPENT 0.02
/* A file system may take this long to show what another machine has written. */
#define MOST_DELAY_OF_FILES 90.0
/* A wait is worth a word once it has lasted this long. */
#define NOTABLE_WAIT 10.0

/* What the last look at the queue showed. */
struct watch {
    size_t running;
    double last_running; /* When a task was last seen running, by clock_seconds. */
    char *wait_reason;   /* The last that we have told of. */
    bool is_unreachable; /* squeue fails. */
};

struct task *dispatch_add(struct dispatch *dispatch, char *title)
{
    ARRAY_PUSH(dispatch->tasks, (struct task){.title = title});
    return &dispatch->tasks.items[dispatch->tasks.count - 1];
}

void dispatch_deinit(struct dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->tasks.count; i++) {
        struct task *task = &dispatch->tasks.items[i];
        strvec_deinit(&task->items);
        free(task->title);
        free(task->folder);
        free(task->id);
    }
    free(dispatch->tasks.items);
}

static size_t count_of(const struct dispatch *dispatch, unsigned progress)
{
    size_t count = 0;
    for (size_t i = 0; i < dispatch->tasks.count; i++)
        count += dispatch->tasks.items[i].progress == progress ? 1 : 0;
    return count;
}

/* The script runs our own command line again, in our working folder. */
static struct error *write_script(const char *job_folder, struct strbuf *script)
{
    AUTO_STRBUF(command_line);
    TRY(file_read("/proc/self/cmdline", &command_line));
    AUTO_STRVEC(words);
    strvec_adopt(&words, path_absolute("/proc/self/exe"));
    const char *end = span_end(strbuf_span(&command_line));
    for (const char *word = strchr(command_line.data, '\0') + 1; word < end;
         word += strlen(word) + 1)
        strvec_add(&words, word);
    AUTO_FREE char *command = words_quote(words.items);
    AUTO_FREE char *here = path_absolute(".");
    AUTO_FREE char *quoted_here = words_quote((char *[]){here, NULL});
    AUTO_FREE char *quoted_folder = words_quote((char *[]){(char *)job_folder, NULL});
    /* A node that lacks the working folder would otherwise go on in /tmp. */
    strbuf_printf(script, "#!/bin/sh\ncd %s || exit\n", quoted_here);
    strbuf_printf(script, "export " TASK_VARIABLE "=%s/\"$SLURM_ARRAY_TASK_ID\"\n", quoted_folder);
    strbuf_printf(script, "exec %s\n", command);
    return NULL;
}

/* Submits the first COUNT of the tasks that are unsent, as one array job. */
static struct error *send_tasks(struct dispatch *dispatch, size_t count)
{
    AUTO_FREE char *job_folder = NULL;
    TRY(spool_add_job(dispatch->spool, &job_folder));
    AUTO_FREE struct task **sent = xcalloc(count, sizeof(struct task *));
    struct task *task = dispatch->tasks.items;
    for (size_t index = 0; index < count; index++, task++) {
        while (task->progress != TASK_UNSENT)
            task++;
        free(task->folder);
        task->folder = xasprintf("%s/%zu", job_folder, index);
        TRY(task_create(task->folder, &task->items));
        sent[index] = task;
    }
    AUTO_STRBUF(script);
    TRY(write_script(job_folder, &script));
    struct array_job job = {
        .count = count, .script = script.data, .folder = job_folder, .log_name = TASK_LOG};
    AUTO_FREE char *job_id = NULL;
    TRY(slurm_submit(&dispatch->spool->slurm, job, &job_id));
    for (size_t index = 0; index < count; index++) {
        free(sent[index]->id);
        sent[index]->id = xasprintf("%s_%zu", job_id, index);
        sent[index]->progress = TASK_SENT;
        sent[index]->attempts++;
        sent[index]->completed_at = 0;
    }
    warner_say(dispatch->request->narrator, "submitted %zu task%s as Slurm's job %s", count,
               plural(count), job_id);
    return NULL;
}

/* Of a long list, more is sent only when that makes an array of some size. */
static struct error *send_more(struct dispatch *dispatch)
{
    size_t unsent = count_of(dispatch, TASK_UNSENT);
    size_t room = MOST_SENT - count_of(dispatch, TASK_SENT);
    if (!unsent || (unsent > room && room < MOST_SENT / 2))
        return NULL;
    return send_tasks(dispatch, unsent < room ? unsent : room);
}

static struct error *collect(struct dispatch *dispatch, struct task *task, enum task_mark mark,
                             const struct watch *watch)
{
    const struct cluster_request *request = dispatch->request;
    AUTO_STRBUF(log);
    failed(file_read_in(task->folder, TASK_LOG, &log));
    request->show_log(strbuf_span(&log));
    task->progress = TASK_DONE;
    TRY(dispatch->collect(dispatch->data, task, mark));
    warner_say(request->narrator, "%zu of %zu done, %zu running: %s", count_of(dispatch, TASK_DONE),
               dispatch->tasks.count, watch->running, task->title);
    return NULL;
}

/* Returns the last words of a task that ended by an error. The caller frees them. */
static char *last_words_of(const struct task *task)
{
    enum { LONGEST_QUOTE = 400 };
    AUTO_STRBUF(log);
    if (failed(file_read_in(task->folder, TASK_LOG, &log)))
        return xasprintf("it left no log, as if the node could not write to %s", task->folder);
    AUTO_FREE char *text = span_dup(span_last_line(strbuf_span(&log)));
    return text_shortened(*text ? text : "it printed nothing", LONGEST_QUOTE);
}

static void lose(struct dispatch *dispatch, struct task *task, struct slurm_task seen)
{
    bool is_last = task->attempts == MOST_ATTEMPTS;
    AUTO_STRBUF(cause);
    strbuf_puts(&cause, seen.state);
    if (equal(seen.state, "FAILED")) {
        AUTO_FREE char *words = last_words_of(task);
        strbuf_list(&cause, ": ", words);
    }
    if (equal(seen.state, "TIMEOUT"))
        strbuf_list(&cause, "; ", "--slurm=--time=MINUTES gives it longer");
    warner_say(dispatch->request->warner, "Slurm's task %s, for %s, was lost (%s), and is %s",
               task->id, task->title, cause.data, is_last ? "given up" : "tried again");
    task->progress = is_last ? TASK_GIVEN_UP : TASK_UNSENT;
}

/*
 * When Slurm ends a task, the programs that it measures may die before ghc-perf hears of it. So a
 * task's word that something failed counts only once Slurm agrees that the task ran its course.
 */
static struct error *follow(struct dispatch *dispatch, struct task *task, struct slurm_task seen,
                            const struct watch *watch)
{
    enum task_mark mark = task_read_mark(task->folder);
    bool ran_its_course = seen.phase == SLURM_COMPLETED || seen.phase == SLURM_FORGOTTEN;
    if (mark == MARK_CLEAN || (mark == MARK_FAILURES && ran_its_course))
        return collect(dispatch, task, mark, watch);
    if (seen.phase == SLURM_PENDING || seen.phase == SLURM_RUNNING)
        return NULL;
    if (seen.phase == SLURM_COMPLETED && task->completed_at == 0)
        task->completed_at = clock_seconds();
    if (task->completed_at == 0 || clock_seconds() - task->completed_at > MOST_DELAY_OF_FILES)
        lose(dispatch, task, seen);
    return NULL;
}

static void tell_of_waiting(const struct dispatch *dispatch, const char *reason,
                            struct watch *watch)
{
    if (watch->running)
        watch->last_running = clock_seconds();
    if (!reason || clock_seconds() - watch->last_running < NOTABLE_WAIT ||
        equal_or_null(reason, watch->wait_reason))
        return;
    warner_say(dispatch->request->narrator, "waiting for a node %s", reason);
    free(watch->wait_reason);
    watch->wait_reason = xstrdup(reason);
}

static struct error *look_at_queue(struct dispatch *dispatch, struct watch *watch)
{
    AUTO(slurm_queue_deinit) struct slurm_queue queue = {0};
    struct error *error = slurm_queue_read(&queue, &dispatch->spool->slurm);
    /* Jobs go on while Slurm's server is away. */
    if (error && !watch->is_unreachable && !signals_received())
        warner_say(dispatch->request->warner, "%s; it is asked again until it answers",
                   error->message);
    watch->is_unreachable = failed(error);
    AUTO_FREE struct slurm_task *seen = xcalloc(dispatch->tasks.count, sizeof *seen);
    const char *wait_reason = NULL;
    watch->running = 0;
    for (size_t i = 0; i < dispatch->tasks.count; i++) {
        const struct task *task = &dispatch->tasks.items[i];
        if (task->progress != TASK_SENT)
            continue;
        seen[i] = watch->is_unreachable ? (struct slurm_task){.phase = SLURM_PENDING}
                                        : slurm_queue_find(&queue, task->id);
        watch->running += seen[i].phase == SLURM_RUNNING ? 1 : 0;
        if (seen[i].phase == SLURM_PENDING && !wait_reason)
            wait_reason = seen[i].detail;
    }
    tell_of_waiting(dispatch, wait_reason, watch);
    for (size_t i = 0; i < dispatch->tasks.count; i++)
        if (dispatch->tasks.items[i].progress == TASK_SENT)
            TRY(follow(dispatch, &dispatch->tasks.items[i], seen[i], watch));
    return NULL;
}

static struct error *follow_all(struct dispatch *dispatch, struct watch *watch)
{
    double start = clock_seconds();
    while (count_of(dispatch, TASK_UNSENT) + count_of(dispatch, TASK_SENT) && !signals_received()) {
        struct error *error = send_more(dispatch);
        /* Ctrl-C ends sbatch too. */
        if (!signals_received())
            TRY(error);
        else
            error_destroy(error);
        double pause = fmin(SHORTEST_PAUSE + PAUSE_PER_SECOND_SPENT * (clock_seconds() - start),
                            LONGEST_PAUSE);
        struct pollfd request_to_stop = {.fd = signals_fd(), .events = POLLIN};
        if (!signals_received())
            poll(&request_to_stop, 1, (int)(1000 * pause));
        /* Even after a request to stop, what has been finished is taken. */
        TRY(look_at_queue(dispatch, watch));
    }
    return NULL;
}

struct error *dispatch_run(struct dispatch *dispatch)
{
    TRY(signals_catch());
    struct watch watch = {.last_running = clock_seconds()};
    struct error *error = follow_all(dispatch, &watch);
    free(watch.wait_reason);
    size_t given_up = count_of(dispatch, TASK_GIVEN_UP);
    if (error || !given_up)
        return error;
    return error_new("%zu of %zu tasks could not be done in %d attempts; the same command will do "
                     "what is missing",
                     given_up, dispatch->tasks.count, MOST_ATTEMPTS);
}
