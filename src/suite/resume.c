#include "suite/resume.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/binary/target.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/parts.h"
#include "ghc-perf/run/compile.h"
#include "suite/nofib/program.h"

/*
 * Adds the fingerprints of the files that the command names and reads, such as a script or its
 * data.
 */
static void add_named_files(struct strbuf *all, const struct suite *suite,
                            const struct benchmark *benchmark, const struct strvec *outputs)
{
    AUTO_STRVEC(words);
    char special;
    failed(words_split(benchmark->command, &words, &special));
    for (size_t i = 1; i < words.count; i++) {
        AUTO_FREE char *path = suite_path_of(suite, benchmark, words.items[i]);
        const char *before = words.items[i - 1];
        bool is_output = span_ends(span_of(before), ">") || equal(before, "-o") ||
                         strvec_contains(outputs, path);
        if (!is_output)
            file_fingerprint(all, path);
    }
}

char *resume_settings(const struct suite *suite, const struct benchmark *benchmark)
{
    const struct plan *plan = &benchmark->plan;
    const char *texts[] = {benchmark->command, benchmark->directory, plan->prepare,
                           plan->stdin_path,   plan->stdout_target,  plan->expected_stdout,
                           plan->metrics_path, plan->shell,          plan->cpus};
    const struct strvec *lists[] = {&benchmark->environment, &benchmark->sizes, &plan->events,
                                    &plan->params};
    AUTO_FREE char *input =
        plan->stdin_path ? suite_path_of(suite, benchmark, plan->stdin_path) : NULL;
    AUTO_STRBUF(all);
    strbuf_printf(&all, "%u %a %d%d%d%d%d%d%d", plan->warmup, plan->timeout, plan->rts,
                  plan->default_events, plan->passes, plan->cachegrind, plan->require_events,
                  plan->ignore_failure, plan->no_aslr);
    if (input)
        file_fingerprint(&all, input);
    AUTO_STRVEC(outputs);
    suite_list_outputs(suite, benchmark, &outputs);
    add_named_files(&all, suite, benchmark, &outputs);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        strbuf_printf(&all, "\n%s", texts[i] ? texts[i] : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            strbuf_printf(&all, "\n%zu %s", i, lists[i]->items[j]);
    /* These are added only if they are set, so that the hashes of release 0.1.0 still match. */
    if (plan->rts_flags || plan->ghc)
        strbuf_printf(&all, "\n%s\n%s", or_empty(plan->rts_flags), or_empty(plan->ghc));
    if (plan->ghc_timings)
        strbuf_puts(&all, "\nghc-timings");
    if (plan->harness)
        strbuf_printf(&all, "\nharness=%s", plan->harness);
    if (getenv("GHCRTS"))
        strbuf_printf(&all, "\nGHCRTS=%s", getenv("GHCRTS"));
    if (benchmark->nofib)
        nofib_program_fingerprint(benchmark->nofib, &all);
    return xasprintf("%08x", span_hash(strbuf_span(&all)));
}

/* IDENTITY is the executable ID that the earlier batch recorded. */
static bool has_same_program(const struct suite *suite, const struct benchmark *benchmark,
                             const char *identity)
{
    AUTO_STRVEC(words);
    if (failed(plan_words(&benchmark->plan, benchmark->command, NULL, &words)))
        return false;
    AUTO(launch_deinit) struct launch launch;
    suite_init_launch(suite, benchmark, &launch);
    AUTO_FREE char *built_with = NULL;
    if (failed(compile_program(&words, &launch, &benchmark->plan, (struct compile_options){0},
                               &built_with)))
        return false;
    /* A program that is named by its path may be missing until --prepare has created it. */
    if (strchr(words.items[0], '/'))
        launch.path = xstrdup(words.items[0]);
    else if (failed(process_env_find_program(&launch.env, words.items[0], &launch.path)))
        return false;
    AUTO(target_deinit) struct target target;
    launch_inspect(&launch, &target);
    return !target.identity || equal(target.identity, identity);
}

/* Whether BATCH is whole, and was measured as its benchmark would be now. */
static bool is_measured_as_now(const struct resumption *resumption, const struct batch *batch)
{
    const struct suite *suite = resumption->suite;
    const struct benchmark *benchmark = suite_find(suite, batch->benchmark);
    if (!benchmark)
        return true;
    if (!batch_is_whole(batch) ||
        batch->rounds < suite_repeat_of(suite, benchmark, resumption->repeat))
        return false;
    const char *recorded = batch_context(batch, KEY_SUITE_SETTINGS);
    AUTO_FREE char *settings = resume_settings(suite, benchmark);
    if (!recorded || !equal(recorded, settings))
        return false;
    const char *identity = batch_context(batch, KEY_EXECUTABLE_ID);
    /* The settings cover all that a benchmark of nofib is built from. */
    return !identity || benchmark->nofib || has_same_program(suite, benchmark, identity);
}

/* The suite of `ghc-perf nofib` has only the benchmarks that were named, all with one compiler. */
static bool is_of_other_compiler(const struct suite *suite, const struct batch *batch)
{
    const struct benchmark *now = suite_find(suite, batch->benchmark);
    if (!now && !suite->document.root)
        now = suite->benchmarks.items;
    return now && now->nofib && batch->columns.count &&
           !batch_has_context(batch, KEY_COMPILER_ID, now->nofib->compiler_id);
}

/* What a benchmark runs can depend on any file, so in a repository no file may have changed. */
static bool can_keep(const struct resumption *resumption, const struct batch *batch,
                     struct source_check *check)
{
    const char *commit = resumption->source->commit;
    bool files_differ = commit && source_check_batch(check, batch);
    bool lacks_commit = commit && !batch_has_context(batch, KEY_SOURCE_COMMIT, commit);
    if (interner_has(resumption->due, batch->benchmark))
        return !resumption->build_failed && !files_differ && !lacks_commit &&
               is_measured_as_now(resumption, batch);

    /* A batch that would not be replaced is dropped only for a known cause. */
    const struct suite *suite = resumption->suite;
    const char *cause = NULL;
    if (strvec_contains(&suite->skipped, batch->benchmark) && !suite_find(suite, batch->benchmark))
        cause = "a benchmark that is skipped";
    else if (files_differ || (lacks_commit && batch_context(batch, KEY_SOURCE_COMMIT)))
        cause = "other code";
    else if (is_of_other_compiler(suite, batch))
        cause = "another compiler or mode";
    if (cause)
        warner_say(resumption->warner, "the earlier results of %s are of %s, and are not kept",
                   batch->benchmark, cause);
    return !cause;
}

void resume_find_valid(const struct resumption *resumption, const struct results *earlier,
                       struct interner *valid)
{
    AUTO(batches_deinit) struct batches batches;
    batches_init(&batches, earlier);
    AUTO(source_check_deinit)
    struct source_check check = {.repository = resumption->repository,
                                 .ended = source_end_of(&batches)};
    AUTO_FREE bool *is_stale = xcalloc(earlier->benchmarks.entries.count, sizeof *is_stale);
    for (size_t i = 0; i < batches.count; i++) {
        /* The parts of a batch are kept with it, and never by themselves. */
        const struct batch *batch = &batches.items[i];
        if (batch_context(batch, KEY_PART_OF) || !can_keep(resumption, batch, &check))
            is_stale[batch->benchmark_id] = true;
    }
    for (size_t i = 0; i < batches.count; i++)
        if (!is_stale[batches.items[i].benchmark_id])
            interner_add(valid, span_of(batches.items[i].benchmark));
}

struct error *resume_check_compilers(const struct suite *suite, const struct results *arrived)
{
    AUTO(batches_deinit) struct batches batches;
    batches_init(&batches, arrived);
    for (size_t i = 0; i < batches.count; i++)
        if (is_of_other_compiler(suite, &batches.items[i]))
            return error_new(
                "%s was built by another '%s' than the one that we started with, as if "
                "that had been rebuilt, or a node had one of its own",
                batches.items[i].benchmark,
                or_empty(batch_context(&batches.items[i], KEY_COMPILED_WITH)));
    return NULL;
}

void resume_copy(const struct results *earlier, const struct interner *kept,
                 struct results *results)
{
    AUTO_FREE bool *is_kept = xcalloc(earlier->benchmarks.entries.count, sizeof *is_kept);
    AUTO(batches_deinit) struct batches batches;
    batches_init(&batches, earlier);
    for (size_t i = 0; i < batches.count; i++)
        is_kept[batches.items[i].benchmark_id] = interner_has(kept, batch_owner(&batches.items[i]));
    for (size_t i = 0; i < earlier->samples.count; i++) {
        const struct label_info *label = sample_label(earlier, &earlier->samples.items[i]);
        /* The rows that name absent benchmarks are written afresh at each saving. */
        bool is_absence = label->key == KEY_NOT_REACHED || label->key == KEY_LEFT_OUT;
        if (is_kept[label->benchmark] && !is_absence)
            results_copy(results, earlier, &earlier->samples.items[i]);
    }
}
