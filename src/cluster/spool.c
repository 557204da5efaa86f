#include "cluster/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "cluster/task.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"

#define LOCK "ghc-perf.lock"
/* A job's folder is called after the job, with this and a number. */
#define NUMBER_MARK "."

static struct error *take_lock(struct spool *spool, const char *path)
{
    AUTO_STRVEC(names);
    if (!folder_list_all(path, &names))
        TRY(folder_create(path));
    if (names.count && !strvec_contains(&names, LOCK))
        return error_new("%s is in the way of the folder for Slurm's tasks; move it", path);
    AUTO_CLOSE int lock = -1;
    TRY(file_open_in(path, LOCK, O_RDWR | O_CREAT, &lock));
    /* Some file systems of clusters have no locks at all. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_new("another ghc-perf has Slurm at work in %s; wait for it, or stop it", path);
    spool->path = path_absolute(path);
    spool->lock = fd_take(&lock);
    return NULL;
}

static void list_jobs(const struct spool *spool, struct strvec *jobs)
{
    AUTO_STRVEC(names);
    folder_list(spool->path, &names);
    for (size_t i = 0; i < names.count; i++)
        if (starts_with(names.items[i], JOB_NAME_PREFIX))
            strvec_add(jobs, names.items[i]);
}

/* A task with failures does not count, since Slurm may no longer know whether it was disturbed. */
static void list_finished(const struct spool *spool, struct strvec *folders)
{
    AUTO_STRVEC(jobs);
    list_jobs(spool, &jobs);
    for (size_t i = 0; i < jobs.count; i++) {
        AUTO_FREE char *job_folder = path_in(spool->path, jobs.items[i]);
        AUTO_STRVEC(indexes);
        folder_list(job_folder, &indexes);
        for (size_t j = 0; j < indexes.count; j++) {
            AUTO_FREE char *folder = path_in(job_folder, indexes.items[j]);
            if (task_read_mark(folder) == MARK_CLEAN)
                strvec_adopt(folders, TAKE(folder));
        }
    }
}

static struct error *take_over(struct spool *spool)
{
    AUTO_STRVEC(jobs);
    list_jobs(spool, &jobs);
    for (size_t i = 0; i < jobs.count; i++) {
        AUTO_FREE char *name = xstrndup(jobs.items[i], strcspn(jobs.items[i], NUMBER_MARK));
        TRY(error_at(slurm_cancel(&spool->slurm, name), "cancelling the jobs of an earlier run"));
    }
    list_finished(spool, &spool->leftovers);
    return NULL;
}

static void release(struct spool *spool)
{
    if (spool->path)
        fd_close(&spool->lock);
    free(spool->path);
    slurm_deinit(&spool->slurm);
    strvec_deinit(&spool->leftovers);
    *spool = (struct spool){0};
}

struct error *spool_open(struct spool *spool, const char *path, const char *options,
                         char *const *variables)
{
    *spool = (struct spool){0};
    TRY(slurm_init(&spool->slurm, options, variables));
    struct error *error = take_lock(spool, path);
    if (!error)
        error = take_over(spool);
    if (error)
        release(spool);
    return error;
}

struct error *spool_add_job(struct spool *spool, char **folder)
{
    spool->job_count++;
    AUTO_FREE char *path =
        xasprintf("%s/%s" NUMBER_MARK "%u", spool->path, spool->slurm.job_name, spool->job_count);
    TRY(folder_create(path));
    *folder = TAKE(path);
    return NULL;
}

struct error *spool_close(struct spool *spool, struct error *error)
{
    const char *name = spool->slurm.job_name;
    struct error *uncancelled = spool->job_count ? slurm_cancel(&spool->slurm, name) : NULL;
    uncancelled = error_hint(uncancelled,
                             "if any of our jobs are left, end them with: scancel --name=%s", name);
    AUTO_STRVEC(finished);
    if (error)
        list_finished(spool, &finished);
    if (!uncancelled && !finished.count)
        folder_remove(spool->path);
    release(spool);
    return error_first(error, uncancelled);
}
