#include "ghc-perf/suite/resume.h"

#include <stdint.h>
#include <sys/stat.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/ghc/target.h"
#include "ghc-perf/results/context.h"

static char *path_from(const struct suite *suite, const struct benchmark *benchmark,
                       const char *path)
{
    AUTO_FREE char *folder = suite_folder_of(suite, benchmark);
    return *path == '/' ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

/* A build may write the same bytes again, so its date serves only where it is too large to read. */
static void add_input(struct strbuf *all, const char *path)
{
    enum { LARGEST_READ = 1 << 26 };
    struct stat status;
    AUTO_STRBUF(bytes);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    bool read = status.st_size <= LARGEST_READ && !failed(file_read(path, &bytes));
    strbuf_printf(all, " %jd %jd", (intmax_t)status.st_size,
                  read ? (intmax_t)span_hash(strbuf_span(&bytes)) : (intmax_t)status.st_mtime);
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
    AUTO_STRBUF(all);
    strbuf_printf(&all, "%u %a %d%d%d%d%d%d%d", plan->warmup, plan->timeout, plan->rts,
                  plan->default_events, plan->passes, plan->cachegrind, plan->require_events,
                  plan->ignore_failure, plan->no_aslr);
    if (input)
        add_input(&all, input);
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
