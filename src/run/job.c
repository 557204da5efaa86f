#include "ghc-perf/run/job.h"

#include "ghc-perf/results/context.h"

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
    size_t known = job->notes.entries.count;
    if (interner_add(&job->notes, span_of(note)) < known)
        return false;
    job_add_context(job, key, value);
    return true;
}

void job_report_missing(struct job *job, struct error *error)
{
    job->missing_figures = error_first(job->missing_figures, error);
}
