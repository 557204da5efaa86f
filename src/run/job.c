#include "ghc-perf/run/job.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/context.h"

struct rts_request job_rts_request(const struct job *job)
{
    return (struct rts_request){
        .arguments = job->words.items + 1,
        .ghcrts = process_env_get(&job->base.env, "GHCRTS"),
        .flags = job->plan->rts_flags,
        .mode = job->plan->rts,
        .built = job->built_with != NULL,
    };
}

char *job_open_memory_file(const struct job *job, int *fd)
{
    char self[32] = "";
    *fd = -1;
    if (prctl(PR_GET_DUMPABLE) != 1 || job->target.privileged ||
        readlink("/proc/self", self, sizeof self - 1) < 0)
        return NULL;
    *fd = memfd_create("rts-stats", MFD_CLOEXEC);
    char *path = xasprintf("/proc/%s/fd/%d", self, *fd);
    if (access(path, W_OK) == 0)
        return path;
    fd_close(fd);
    free(path);
    return NULL;
}

void job_record(struct job *job, const char *path, const char *name, struct number value)
{
    results_add(job->results, results_label_of(job->results, job->name, path, name), value);
}

void job_add_context(struct job *job, enum context_key key, const char *value)
{
    results_add_context(job->results, job->name, key, value);
}

bool job_note(struct job *job, enum context_key key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *value = xvasprintf(format, args);
    va_end(args);
    AUTO_FREE char *note = xasprintf("%d %s", key, value);
    if (!interner_add_new(&job->notes, note))
        return false;
    job_add_context(job, key, value);
    return true;
}

void job_report_missing(struct job *job, struct error *error)
{
    job->missing_figures = error_first(job->missing_figures, error);
}
