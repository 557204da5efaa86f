#include "ghc-perf/run/plan.h"

#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/counters/event.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/ghc/harness/harness.h"
#include "ghc-perf/linux/cpu_list.h"
#include "ghc-perf/results/context.h"

static struct error *set_events(const struct option_spec *spec, const char *value, void *field)
{
    return event_list_split(value, field);
}

static struct error *set_cpus(const struct option_spec *spec, const char *value, void *field)
{
    cpu_set_t cpus;
    TRY(cpu_list_parse(value, &cpus));
    return option_text(spec, value, field);
}

static struct error *set_rts_flags(const struct option_spec *spec, const char *value, void *field)
{
    const char *earlier = *(const char **)field;
    if (earlier)
        return error_new("it is given twice; give all the flags at once, as in '%s %s'", earlier,
                         value);
    return option_text(spec, value, field);
}

static struct error *set_harness(const struct option_spec *spec, const char *value, void *field)
{
    if (value && !harness_named(value))
        return error_new("'%s' is not criterion or tasty-bench", value);
    return option_optional_text(spec, value, field);
}

static struct error *set_param(const struct option_spec *spec, const char *value, void *field)
{
    const struct strvec *params = field;
    size_t length = strcspn(value, "=");
    if (!length || !value[length])
        return error_new("'%s' is not KEY=VALUE", value);
    AUTO_FREE char *key = xstrndup(value, length);
    if (context_key_named(span_of(key)) != KEY_PARAMETER)
        return error_new("the key '%s' is kept for ghc-perf's own context, as is any key with a "
                         "space; choose another",
                         key);
    for (size_t i = 0; i < params->count; i++)
        if (strncmp(params->items[i], value, length + 1) == 0)
            return error_new("the key '%s' is given twice", key);
    return option_list(spec, value, field);
}

#define FIELD(name) offsetof(struct plan, name)

const struct option_spec plan_options[] = {
    {"name", 'n', "NAME", option_text, FIELD(name),
     "the benchmark's name (default: the program's)"},
    {"repeat", 'r', "N", option_positive, FIELD(repeat), "measure N runs"},
    {"warmup", 'w', "N", option_count, FIELD(warmup), "first make N runs that are not measured"},
    {"events", 'e', "LIST", set_events, FIELD(events), "count these events, separated by commas",
     event_list_is_valid},
    {"perf", 'E', NULL, option_flag, FIELD(default_events),
     "count cycles, instructions, cache-misses, branches and branch-misses"},
    {"passes", 0, NULL, option_flag, FIELD(passes),
     "count events that do not fit together in extra runs, and do not estimate them"},
    {"cachegrind", 0, NULL, option_flag, FIELD(cachegrind),
     "simulate instruction, cache and branch counts with valgrind, in extra runs"},
    {"require-events", 0, NULL, option_flag, FIELD(require_events),
     "exit 2 if an event cannot be counted"},
    {"rts", 0, "auto|on|off", option_choice, FIELD(rts),
     "get GHC's RTS figures where that is safe (auto), insist on them (on), or do not ask (off)"},
    {"rts-flags", 0, "FLAGS", set_rts_flags, FIELD(rts_flags),
     "give GHC's runtime these flags, however the program was linked"},
    {"gc-trace", 0, NULL, option_flag, FIELD(gc_trace),
     "record each garbage collection, and report the median, 99th percentile and longest pause"},
    {"ghc-timings", 0, NULL, option_flag, FIELD(ghc_timings),
     "where the program is GHC, record the allocation and the time of each of its phases"},
    {"harness", 0, "[criterion|tasty-bench]", set_harness, FIELD(harness),
     "record each benchmark of a program that uses criterion or tasty-bench, in place of the "
     "process"},
    {"cabal", 0, "TARGET", option_list, FIELD(cabal),
     "build this target of the cabal project here, and take it as the program"},
    {"ghc", 0, "CMD", option_text, FIELD(ghc),
     "the compiler and its flags, for --cabal or a .hs file (default: ghc)"},
    {"stdin", 0, "FILE", option_text, FIELD(stdin_path),
     "give every run all of FILE as its input; - is ghc-perf's own stdin"},
    {"stdout", 0, "inherit|null|pipe|FILE", option_text, FIELD(stdout_target),
     "where the program's output goes"},
    {"expect-stdout", 0, "FILE", option_text, FIELD(expected_stdout),
     "fail a run whose output is not exactly FILE"},
    {"ignore-failure", 0, NULL, option_flag, FIELD(ignore_failure),
     "keep runs whatever their exit status"},
    {"timeout", 0, "SECONDS", option_seconds, FIELD(timeout),
     "end and fail a run that takes longer"},
    {"prepare", 0, "CMD", option_text, FIELD(prepare), "run CMD, unmeasured, before every run"},
    {"shell", 0, "[SHELL]", option_shell, FIELD(shell),
     "run commands with /bin/sh -c, or with SHELL"},
    {"cpu", 0, "LIST", set_cpus, FIELD(cpus), "keep the program on these CPUs, such as 0,2-3"},
    {"no-aslr", 0, NULL, option_flag, FIELD(no_aslr), "turn off address space randomisation"},
    {"param", 0, "KEY=VALUE", set_param, FIELD(params), "record a parameter with the results"},
    {"metrics", 0, "FILE", option_text, FIELD(metrics_path),
     "read the name<TAB>number lines that each run writes to FILE"},
    {0},
};

void plan_init_copy(struct plan *plan, const struct plan *original)
{
    *plan = *original;
    plan->cabal = plan->events = plan->params = (struct strvec){0};
    strvec_extend(&plan->cabal, original->cabal.items);
    strvec_extend(&plan->events, original->events.items);
    strvec_extend(&plan->params, original->params.items);
}

void plan_deinit(struct plan *plan)
{
    strvec_deinit(&plan->cabal);
    strvec_deinit(&plan->events);
    strvec_deinit(&plan->params);
}

const char *plan_stdout_file(const struct plan *plan)
{
    static const char *const keywords[] = {"inherit", "null", "pipe", NULL};
    if (!plan->stdout_target || one_of(plan->stdout_target, keywords))
        return NULL;
    return plan->stdout_target;
}

struct error *plan_words(const struct plan *plan, const char *command, const struct warner *warner,
                         struct strvec *words)
{
    if (plan->shell) {
        strvec_add(words, plan->shell);
        strvec_add(words, "-c");
        strvec_add(words, command);
        return NULL;
    }
    char special;
    TRY(words_split(command, words, &special));
    if (!words->count)
        return error_new("the command is empty");
    if (special)
        warner_say(warner,
                   "no shell runs '%s', so its %c is plain text; add --shell, or write "
                   "sh -c '...', or quote the %c",
                   command, special, special);
    return NULL;
}

struct error *plan_commands(const struct plan *plan, char *const *operands, struct strvec *commands)
{
    if (!plan->cabal.count) {
        strvec_extend(commands, operands);
        return NULL;
    }
    if (plan->shell)
        return error_new("--cabal runs the program itself, so it does not go with --shell");
    for (size_t i = 0; i < plan->cabal.count; i++) {
        AUTO_FREE char *word = xasprintf(CABAL_PREFIX "%s", plan->cabal.items[i]);
        AUTO_FREE char *program = words_quote((char *[]){word, NULL});
        if (!operands[0])
            strvec_add(commands, program);
        for (size_t j = 0; operands[j]; j++)
            strvec_adopt(commands,
                         xasprintf("%s%s%s", program, *operands[j] ? " " : "", operands[j]));
    }
    return NULL;
}

void plan_hide_stdout(struct plan *plan, bool taken)
{
    if (!plan->stdout_target)
        plan->stdout_target = "null";
    plan->stdout_is_taken = taken;
}

bool plan_shares_terminal(const struct plan *plan)
{
    bool inherits =
        plan->stdout_target ? equal(plan->stdout_target, "inherit") : !plan->expected_stdout;
    return inherits && (plan->stdout_is_taken || isatty(STDOUT_FILENO));
}

static bool is_same_file_in(const char *folder, const char *a, const char *b)
{
    AUTO_FREE char *first = path_in(folder, a);
    AUTO_FREE char *second = path_in(folder, b);
    return path_same_file(first, second);
}

struct error *plan_check_files(const struct plan *plan, const char *folder,
                               struct other_files others)
{
    /* The files that are written come first, and end with FLAMEGRAPH. */
    enum { RESULTS, STDOUT, METRICS, FLAMEGRAPH, STDIN, EXPECTED, PROGRAM };
    bool has_stdin_file = plan->stdin_path && !equal(plan->stdin_path, "-");
    const struct {
        const char *role, *path;
    } files[] = {
        [RESULTS] = {"--output", others.results},
        [STDOUT] = {"--stdout", plan_stdout_file(plan)},
        [METRICS] = {"--metrics", plan->metrics_path},
        [FLAMEGRAPH] = {"--flamegraph", others.flamegraph},
        [STDIN] = {"--stdin", has_stdin_file ? plan->stdin_path : "/dev/stdin"},
        [EXPECTED] = {"--expect-stdout", plan->expected_stdout},
        [PROGRAM] = {"the program", others.program},
    };
    for (size_t i = 0; i <= FLAMEGRAPH; i++) {
        if (!files[i].path || equal(files[i].path, "-"))
            continue;
        for (size_t j = i + 1; j < COUNT_OF(files); j++) {
            bool allowed = i == STDOUT && j == METRICS; /* A program may print its figures. */
            if (files[j].path && !allowed && is_same_file_in(folder, files[i].path, files[j].path))
                return error_new(
                    "%s is both %s and %s, and would be overwritten; give %s another file",
                    files[i].path, files[i].role, files[j].role, files[i].role);
        }
    }
    return NULL;
}
