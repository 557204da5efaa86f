#include "ghc-perf/suite/resume.h"

#include <stdint.h>
#include <sys/stat.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/results/context.h"

static char *path_from(const struct suite *suite, const struct benchmark *benchmark,
                       const char *path)
{
    AUTO_FREE char *folder = suite_folder_of(suite, benchmark);
    return *path == '/' ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

/* The files that the command names, such as a script or its data; not those that it writes to. */
static void add_named_files(struct strbuf *all, const struct suite *suite,
                            const struct benchmark *benchmark, const struct strvec *outputs)
{
    AUTO_STRVEC(words);
    char special;
    failed(words_split(benchmark->command, &words, &special));
    for (size_t i = 1; i < words.count; i++) {
        AUTO_FREE char *path = path_from(suite, benchmark, words.items[i]);
        const char *before = words.items[i - 1];
        if (!span_ends(span_of(before), ">") && !equal(before, "-o") &&
            !strvec_contains(outputs, path))
            file_fingerprint(all, path);
    }
}

void resume_list_outputs(const struct suite *suite, const struct benchmark *benchmark,
                         struct strvec *paths)
{
    const char *files[] = {plan_stdout_file(&benchmark->plan), benchmark->plan.metrics_path};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            strvec_adopt(paths, path_from(suite, benchmark, files[i]));
    for (size_t i = 1; i < benchmark->sizes.count; i += 2)
        strvec_adopt(paths, path_from(suite, benchmark, benchmark->sizes.items[i]));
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
        file_fingerprint(&all, input);
    AUTO_STRVEC(outputs);
    resume_list_outputs(suite, benchmark, &outputs);
    add_named_files(&all, suite, benchmark, &outputs);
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
    return batch_is_whole(batch) && recorded && equal(recorded, settings) &&
           batch->rounds >=
               (repeat && benchmark != &suite->build ? repeat : benchmark->plan.repeat) &&
           (!identity || has_same_program(suite, benchmark, identity));
}
