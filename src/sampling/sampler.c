/* What all samplers share. choose.c creates them. */
#include "ghc-perf/sampling/sampler.h"

#include "ghc-perf/results/context.h"

void sampler_release(struct sampler **sampler)
{
    if (!*sampler)
        return;
    (*sampler)->ops->destroy(*sampler);
    free((*sampler)->method);
    free((*sampler)->injection);
    free(TAKE(*sampler));
}

struct error *sampler_save(struct sampler *sampler, const char *benchmark, struct results *results)
{
    struct error *error = sampler->ops->save(sampler, benchmark, results);
    AUTO_FREE char *method = xasprintf("%s%s", sampler->method,
                                       sampler->has_haskell_stacks ? ", with Haskell stacks" : "");
    results_add_context(results, benchmark, KEY_SAMPLED, method);
    results_add_context(results, benchmark, KEY_PROFILE_EVENT, sampler->event);
    return error;
}
