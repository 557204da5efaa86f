/* What all samplers share. choose.c creates them. */
#include "ghc-perf/sampling/sampler.h"

#include "ghc-perf/results/context.h"

void sampler_release(struct sampler **sampler)
{
    if (!*sampler)
        return;
    (*sampler)->ops->destroy(*sampler);
    free((*sampler)->method);
    free(TAKE(*sampler));
}

void sampler_describe(const struct sampler *sampler, const char *benchmark, struct results *results)
{
    results_add_context(results, benchmark, KEY_SAMPLED, sampler->method);
    results_add_context(results, benchmark, KEY_PROFILE_EVENT, sampler->event);
}
