#include "ghc-perf/suite/resume.h"

#include <inttypes.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/ghc/target.h"
#include "ghc-perf/results/context.h"

static char *path_from(const struct suite *suite, const struct benchmark *benchmark,
                       const char *path)
{
    AUTO_FREE char *folder = suite_folder_of(suite, benchmark);
    return *path == '/' ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

char *resume_settings(const struct suite *suite, const struct benchmark *benchmark)
{
    const struct plan *plan = &benchmark->plan;
    const char *texts[] = {benchmark->command, benchmark->directory, plan->prepare,
                           plan->stdin_path,   plan->stdout_target,  plan->expected_stdout,
                           plan->metrics_path, plan->shell,          plan->cpus};
    const struct strvec *lists[] = {&benchmark->environment, &benchmark->sizes, &plan->events,
                                    &plan->params};
    AUTO_FREE char *input = plan->stdin_path ? path_from(suite, benchmark, plan->stdin_path) : NULL;
    struct file_stamp stamp = file_stamp_of(input);
    AUTO_STRBUF(all);
    strbuf_printf(&all, "%u %d%d%d%d%d%d %" PRId64 ".%" PRId64, plan->warmup, plan->rts,
                  plan->default_events, plan->passes, plan->cachegrind, plan->ignore_failure,
                  plan->no_aslr, stamp.seconds, stamp.nanoseconds);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        strbuf_printf(&all, "\n%s", texts[i] ? texts[i] : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            strbuf_printf(&all, "\n%zu %s", i, lists[i]->items[j]);
    return xasprintf("%08x", span_hash(strbuf_span(&all)));
}

static bool has_same_program(const struct suite *suite, const struct benchmark *benchmark,
                             const char *identity)
{
    AUTO_STRVEC(words);
    AUTO_FREE char *path = NULL;
    if (failed(plan_words(&benchmark->plan, benchmark->command, NULL, &words)))
        return false;
    if (strchr(words.items[0], '/'))
        path = path_from(suite, benchmark, words.items[0]);
    else if (failed(path_find_program(words.items[0], &path)))
        return false;
    AUTO(target_deinit) struct target target;
    target_init(&target, path);
    return !target.identity || equal(target.identity, identity);
}

bool resume_can_keep(const struct suite *suite, const struct batch *batch, unsigned repeat)
{
    const struct benchmark *benchmark = suite_find(suite, batch->benchmark);
    if (!benchmark)
        return true;
    const char *identity = batch_context(batch, KEY_EXECUTABLE_ID);
    const char *recorded = batch_context(batch, KEY_SUITE_SETTINGS);
    AUTO_FREE char *settings = resume_settings(suite, benchmark);
    return !batch_context(batch, KEY_FAILED_RUN) && !batch_context(batch, KEY_INTERRUPTED) &&
           recorded && equal(recorded, settings) &&
           batch->rounds >=
               (repeat && benchmark != &suite->build ? repeat : benchmark->plan.repeat) &&
           (!identity || has_same_program(suite, benchmark, identity));
}
