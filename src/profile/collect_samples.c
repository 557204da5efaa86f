/* Sampling as one more collector of the main pass. The samples of all runs, failed ones too, add
 * up. */
#include "ghc-perf/profile/session.h"

struct sampling {
    struct collector base;
    struct sampler sampler;
};

static struct sampler *sampler_of(struct collector *collector)
{
    return &((struct sampling *)collector)->sampler;
}

static void drain(void *sampler)
{
    sampler_drain(sampler);
}

static struct error *attach(struct collector *collector)
{
    struct sampler *sampler = sampler_of(collector);
    TRY(sampler_follow(sampler, collector->pass->spawner.pid));
    collector->pass->watch = (struct watch){sampler->epoll, drain, sampler};
    return NULL;
}

static struct error *before_run(struct collector *collector)
{
    /* Whatever the last run left behind is no part of this one. */
    sampler_of(collector)->recorder.paused = true;
    sampler_settle(sampler_of(collector), 0);
    sampler_of(collector)->recorder.paused = collector->job->warming_up;
    return NULL;
}

static void after_run(struct collector *collector, const struct spawn_outcome *outcome)
{
    /* A run that was cut short has no account of its times. */
    sampler_settle(sampler_of(collector),
                   outcome->wall_ns ? (double)outcome->system_us / 1e6 : 1e9);
    sampler_of(collector)->recorder.paused = true;
}

static void finish(struct collector *collector)
{
    sampler_of(collector)->recorder.paused = false;
    sampler_save(sampler_of(collector), collector->job->name, collector->job->results,
                 collector->job->warner);
}

static void destroy(struct collector *collector)
{
    sampler_deinit(sampler_of(collector));
}

struct error *sampling_collector(struct job *job, struct pass *pass)
{
    static const struct collector_ops ops = {.attach = attach,
                                             .before_run = before_run,
                                             .after_run = after_run,
                                             .finish = finish,
                                             .destroy = destroy};
    struct sampler *sampler =
        sampler_of(collector_create(job, pass, &ops, sizeof(struct sampling)));
    TRY(sampler_init(sampler, job->extra_data, job->target.kind == TARGET_HASKELL, job->warner));
    sampler_describe(sampler, job->name, job->results);
    return NULL;
}
