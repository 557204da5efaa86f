/* --metrics FILE: figures that the program writes itself, as name<TAB>number lines. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ghc-perf/base/decimal.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/text.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/metric.h"
#include "ghc-perf/run/collector.h"

struct user {
    struct collector base;
    const char *path;       /* The file as the user named it, for messages. */
    char *file;             /* The path by which we reach it. */
    struct strbuf original; /* What it held before the first run. */

    /* These describe the last run. */
    struct interner names;
    ARRAY(struct number) values; /* The value of each name. */
    struct error *problem;       /* Why the file gave no figures, or NULL. */
};

static void forget(struct user *user)
{
    interner_deinit(&user->names);
    user->values.count = 0;
    error_destroy(TAKE(user->problem));
}

/* A program may print its numbers as the user's locale has them. */
static enum decimal_mark find_mark(struct span text)
{
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    struct span line;
    struct span name;
    while (mark == DECIMAL_UNKNOWN && span_line(&text, &line))
        if (span_split(&line, "\t", &name) && line.data)
            mark = decimal_mark_shown_by(span_trim(line));
    return mark;
}

static struct error *parse_line(struct user *user, struct span line, struct span text,
                                enum decimal_mark *mark)
{
    struct span name;
    struct number value;
    if (!span_split(&line, "\t", &name) || !line.data || !name.length ||
        memchr(name.data, 0, name.length))
        return error_new("expected a name, a tab and a number");
    struct span digits = span_trim(line);
    if (*mark == DECIMAL_UNKNOWN && decimal_needs_mark(digits))
        *mark = find_mark(text);
    TRY(decimal_parse(digits, false, mark, &value));
    if (interner_add(&user->names, name) < user->values.count)
        return error_new("'%.*s' occurs twice", SPAN_ARG(name));
    ARRAY_PUSH(user->values, value);
    return NULL;
}

static struct error *read_figures(struct user *user)
{
    const char *path = user->path;
    AUTO_STRBUF(text);
    TRY(file_read_in(user->base.job->base.env.folder, path, &text));
    TRY(error_at(text_decode(&text), "%s", path));
    struct source_file source = {.path = path, .text = strbuf_span(&text)};
    enum decimal_mark mark = DECIMAL_UNKNOWN;
    struct span rest = source.text;
    struct span line;
    while (span_line(&rest, &line))
        if (span_trim(line).length)
            TRY(source_file_error(&source, line.data, parse_line(user, line, source.text, &mark)));
    return NULL;
}

/* The file is removed before each run, so that no run is given an earlier run's figures. */
static struct error *before_run(struct collector *collector)
{
    struct user *user = (struct user *)collector;
    forget(user);
    if (unlink(user->file) != 0 && errno != ENOENT)
        return error_errno("--metrics: cannot remove %s", user->path);
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct user *user = (struct user *)collector;
    if (path_exists(user->file))
        user->problem = read_figures(user);
    else
        user->problem = error_new("the program did not write %s", user->path);
    if (!user->problem && !user->values.count)
        user->problem = error_new("%s is empty", user->path);
}

static void record(struct collector *collector, const struct spawn_outcome *outcome)
{
    const struct user *user = (const struct user *)collector;
    if (user->problem) {
        if (job_note(collector->job, KEY_UNAVAILABLE, "user: %s", user->problem->message))
            warner_say(collector->job->warner, "no figures from --metrics: %s",
                       user->problem->message);
        return;
    }
    for (uint32_t i = 0; i < user->values.count; i++)
        job_record(collector->job, PATH_USER, interner_text(&user->names, i),
                   user->values.items[i]);
}

static void destroy(struct collector *collector)
{
    struct user *user = (struct user *)collector;
    /* If the program did not write the file, we put back the one that we removed. */
    if (user->original.length && !path_exists(user->file))
        failed(atomic_file_write(user->file, strbuf_span(&user->original)));
    forget(user);
    free(user->values.items);
    strbuf_deinit(&user->original);
    free(user->file);
}

static struct error *setup(const struct collector_type *type, struct job *job, struct pass *pass)
{
    const char *path = job->plan->metrics_path;
    if (!path || pass->kind != PASS_MAIN)
        return NULL;
    struct user *user = pass_add_collector(pass, type, job);
    user->path = path;
    user->file = launch_resolve(&pass->launch, path);
    struct stat status;
    bool exists = lstat(user->file, &status) == 0;
    if (equal(path, "-") || (exists && !S_ISREG(status.st_mode)))
        return error_new("--metrics: %s is not a plain file; name one that the program will create",
                         path);
    if (!exists)
        return NULL;
    TRY(error_hint(error_at(read_figures(user), "--metrics"),
                   "the file is removed before each run, so name one that holds nothing else"));
    return file_read(user->file, &user->original);
}

const struct collector_type user_collector = {
    .size = sizeof(struct user),
    .setup = setup,
    .before_run = before_run,
    .after_run = after_run,
    .record = record,
    .destroy = destroy,
};
