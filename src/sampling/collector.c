/* Sampling as one more collector of the main pass. The samples of all runs, failed ones too, add
 * up. */
#include <math.h>

#include "ghc-perf/sampling/session.h"

struct sampling {
    struct collector base;
    struct sampler *sampler;
};

static struct sampler *sampler_of(struct collector *collector)
{
    return ((struct sampling *)collector)->sampler;
}

static struct error *attach(struct collector *collector)
{
    struct sampler *sampler = sampler_of(collector);
    TRY(sampler->ops->follow(sampler, collector->pass->spawner.pid));
    collector->pass->watch = sampler->watch;
    return NULL;
}

static struct error *before_run(struct collector *collector)
{
    if (!collector->job->warming_up)
        sampler_of(collector)->ops->begin(sampler_of(collector));
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    struct cpu_account account = {INFINITY, INFINITY};
    if (outcome->wall_ns) /* else it was cut short */
        account = (struct cpu_account){(double)(outcome->user_us + outcome->system_us) / 1e6,
                                       (double)outcome->system_us / 1e6};
    sampler_of(collector)->ops->end(sampler_of(collector), account);
}

static void finish(struct collector *collector)
{
    struct job *job = collector->job;
    job_set_unmet(job,
                  sampler_of(collector)->ops->save(sampler_of(collector), job->name, job->results));
}

static void destroy(struct collector *collector)
{
    sampler_release(&((struct sampling *)collector)->sampler);
}

struct error *sampling_collector(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {.attach = attach,
                                             .before_run = before_run,
                                             .after_run = after_run,
                                             .finish = finish,
                                             .destroy = destroy};
    struct sampling *sampling = collector_create(job, pass, &ops, sizeof *sampling);
    TRY(sampler_create(job->extra_data, &job->target, job->warner, &sampling->sampler));
    sampler_describe(sampling->sampler, job->name, job->results);
    return NULL;
}
