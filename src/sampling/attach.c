/* Profiling a process that is already running, for `profile -p PID`. */
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "ghc-perf/base/system/clock.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/linux/proc_exe.h"
#include "ghc-perf/linux/task_stat.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/run/describe.h"
#include "ghc-perf/sampling/profiling.h"

/* We check this often whether the process has ended. */
enum { CHECK_INTERVAL_MS = 100 };

struct error *attachment_name(pid_t pid, char **name)
{
    AUTO_FREE char *link = proc_exe_link(pid);
    AUTO_FREE char *path = realpath(link, NULL);
    AUTO_FREE char *comm = xasprintf("/proc/%d/comm", pid);
    *name = path ? xstrdup(path_base(path)) : file_read_value(comm);
    return *name ? NULL : error_new("there is no process %d", pid);
}

/* Returns the process's command line, or NULL if it cannot be read. */
static char *command_of(pid_t pid)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
    AUTO_STRBUF(text);
    AUTO_STRVEC(words);
    failed(file_read(path, &text));
    for (size_t at = 0; at < text.length; at += strlen(text.data + at) + 1)
        strvec_add(&words, text.data + at);
    return words.count ? words_quote(words.items) : NULL;
}

/* Updates *ACCOUNT with the process's times. Returns false once the process has ended. */
static bool read_account(pid_t pid, struct cpu_account *account)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/stat", pid);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct task_stat stat = task_stat_read(fd);
    if (!stat.state)
        return false;
    account->system = stat.system + stat.children_system;
    account->all = account->system + stat.user + stat.children_user;
    /* The main thread may be a zombie while other threads still run. */
    return stat.state != 'Z' || stat.threads > 1;
}

static void sample_until_end(struct sampler *sampler, const struct attachment *attachment)
{
    double deadline = attachment->duration > 0 ? clock_seconds() + attachment->duration : INFINITY;
    struct cpu_account before = {0};
    sampler->ops->begin(sampler);
    read_account(attachment->pid, &before);
    struct cpu_account after = before;
    warner_say(attachment->narrator, "sampling %s (process %d) until Ctrl-C, or its end",
               attachment->name, attachment->pid);
    while (read_account(attachment->pid, &after) && !signals_received() &&
           clock_seconds() < deadline) {
        struct pollfd fds[] = {{.fd = sampler->watch.fd, .events = POLLIN},
                               {.fd = signals_fd(), .events = POLLIN}};
        double ms_left = fmax(ceil((deadline - clock_seconds()) * 1000), 0);
        poll(fds, COUNT_OF(fds), (int)fmin(CHECK_INTERVAL_MS, ms_left));
        if (sampler->watch.ready)
            sampler->watch.ready(sampler->watch.data);
    }
    struct cpu_account used = {.all = after.all - before.all,
                               .system = after.system - before.system};
    sampler->ops->end(sampler, used);
}

struct error *profile_attached(const struct attachment *attachment, struct results *results)
{
    AUTO_FREE char *link = proc_exe_link(attachment->pid);
    AUTO_FREE char *path = realpath(link, NULL);
    AUTO(process_env_deinit) struct process_env env;
    process_env_init(&env, NULL);
    AUTO(target_deinit) struct target target;
    target_init(&target, path ? path : link, &env);
    AUTO(sampler_release) struct sampler *sampler = NULL;
    TRY(sampler_create(attachment->sampling, &target, attachment->warner, &sampler));
    TRY(signals_catch());
    TRY(error_at(sampler->ops->attach(sampler, attachment->pid), "process %d", attachment->pid));
    struct job job = {
        .plan = attachment->plan, .name = attachment->name, .target = target, .results = results};
    AUTO_FREE char *command = command_of(attachment->pid);
    results_open_batch(results, job.name, NULL);
    job_describe(&job, command);
    job_describe_runtime(&job);
    job_note(&job, KEY_ATTACHED, "%d", attachment->pid);
    interner_deinit(&job.notes);
    sample_until_end(sampler, attachment);
    return sampler_save(sampler, job.name, results);
}
