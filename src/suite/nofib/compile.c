#include "suite/nofib/compile.h"

#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/linux/elf_file.h"
#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"
#include "ghc-perf/run/schedule.h"

/* Paths are relative to the top of the mirror, unless they say otherwise. */
struct compilation {
    const struct benchmark *benchmark;
    const struct nofib_program *program;
    const struct launch *base;
    char *output;                   /* The benchmark's OUTPUT_FOLDER. */
    struct strvec sources, objects; /* In the order of compiling, with an object for each source. */
    struct results *figures;
};

static void compilation_deinit(struct compilation *compilation)
{
    free(compilation->output);
    strvec_deinit(&compilation->sources);
    strvec_deinit(&compilation->objects);
}

static char *const *variable(const struct compilation *compilation, const char *name)
{
    return makefile_words(&compilation->program->makefile, name);
}

/* Adds the command that gives the compiler these ARGUMENTS. The user's flags overrule the rest. */
static void add_command(struct strvec *words, const struct compilation *compilation,
                        char *const *arguments)
{
    const struct strvec *ghc = &compilation->program->ghc;
    strvec_add(words, ghc->items[0]);
    strvec_extend(words, arguments);
    strvec_extend(words, (char *[]){"-O2", "-Wno-tabs", NULL});
    strvec_extend(words, variable(compilation, "SRC_HC_OPTS"));
    strvec_extend(words, (char *[]){"-package-env", "-", NULL});
    for (char *const *package = variable(compilation, "SRC_DEPS"); *package; package++)
        strvec_extend(words, (char *[]){"-package", *package, NULL});
    strvec_extend(words, ghc->items + 1);
}

static struct error *run_unmeasured(const struct compilation *compilation, char *const *arguments)
{
    AUTO_STRVEC(words);
    add_command(&words, compilation, arguments);
    return compile_ask(compilation->base, words.items, NULL);
}

/* Adds the path of each of the benchmark's sources that has one of these ENDINGS. */
static void list_sources(const struct compilation *compilation, const char *const *endings,
                         struct strvec *paths)
{
    const char *name = compilation->program->name;
    AUTO_FREE char *folder = launch_resolve(compilation->base, name);
    AUTO_STRVEC(files);
    strvec_extend(&files, variable(compilation, "SRCS"));
    bool is_listed = files.count > 0;
    if (!is_listed)
        folder_list(folder, &files);
    const char *const *excluded = (const char *const *)variable(compilation, "EXCLUDED_SRCS");
    for (size_t i = 0; i < files.count; i++) {
        const char *ending = strrchr(files.items[i], '.');
        if (ending && one_of(ending, endings) && (is_listed || !one_of(files.items[i], excluded)))
            strvec_adopt(paths, xasprintf("%s/%s", name, files.items[i]));
    }
}

/* The lines of `ghc -M` are "OBJECT : FILE", and the first of each object has its source. */
static void read_dependencies(struct compilation *compilation, struct span text)
{
    for (struct span line, target; span_line(&text, &line);) {
        if (span_starts(line, "#") || !span_split(&line, " : ", &target) || !line.data)
            continue;
        AUTO_FREE char *object = span_dup(span_trim(target));
        if (strvec_contains(&compilation->objects, object))
            continue;
        strvec_add(&compilation->objects, object);
        strvec_adopt(&compilation->sources, span_dup(span_trim(line)));
    }
}

static void add_folder_flags(struct strvec *arguments, const char *imports, const char *output)
{
    strvec_add(arguments, "-w");
    strvec_adopt(arguments, xasprintf("-i%s", imports));
    strvec_adopt(arguments, xasprintf("-odir=%s", output));
    strvec_adopt(arguments, xasprintf("-hidir=%s", output));
}

/* Asks the compiler for the modules, with any that SRCS has forgotten, and for their order. */
static struct error *find_modules(struct compilation *compilation)
{
    AUTO_FREE char *listing = xasprintf("%s/.depends", compilation->output);
    AUTO_STRVEC(arguments);
    add_folder_flags(&arguments, compilation->program->name, compilation->output);
    strvec_extend(&arguments, (char *[]){"-dep-makefile", listing, "-dep-suffix", "", "-M", NULL});
    size_t flag_count = arguments.count;
    list_sources(compilation, (const char *const[]){".hs", ".lhs", NULL}, &arguments);
    if (arguments.count == flag_count)
        return error_new("it has no Haskell source");
    TRY(error_at(run_unmeasured(compilation, arguments.items), "finding its modules"));
    AUTO_STRBUF(text);
    TRY(file_read_in(compilation->base->env.folder, listing, &text));
    read_dependencies(compilation, strbuf_span(&text));
    return NULL;
}

static void find_c_files(struct compilation *compilation)
{
    size_t first = compilation->sources.count;
    list_sources(compilation, (const char *const[]){".c", NULL}, &compilation->sources);
    for (size_t i = first; i < compilation->sources.count; i++) {
        const char *file = path_base(compilation->sources.items[i]);
        int stem = (int)(strlen(file) - strlen(".c"));
        strvec_adopt(&compilation->objects,
                     xasprintf("%s/%.*s.o", compilation->output, stem, file));
    }
}

/* nofib-run names an object without its folder. That is kept where it tells the objects apart. */
static const char *label_of_object(const struct compilation *compilation, const char *object)
{
    for (size_t i = 0; i < compilation->objects.count; i++) {
        const char *other = compilation->objects.items[i];
        const char *within = path_within(object, compilation->output);
        if (other != object && equal(path_base(other), path_base(object)) && within)
            return within + strlen("/");
    }
    return path_base(object);
}

/* Files what the compile's batch has of the runtime and the phases under the OBJECT. */
static void add_figures(const struct compilation *compilation, const char *object,
                        const struct results *measured)
{
    struct results *figures = compilation->figures;
    const char *name = compilation->benchmark->name;
    AUTO_STRBUF(path);
    strbuf_puts(&path, PATH_MODULES);
    label_add_part(&path, label_of_object(compilation, object));
    AUTO_FREE char *file = launch_resolve(compilation->base, object);
    uint64_t size;
    if (elf_text_size(file, &size))
        results_add(figures, results_label_of(figures, name, path.data, "size"),
                    number_natural(size));
    for (size_t i = 0; i < measured->samples.count; i++) {
        const struct sample *sample = &measured->samples.items[i];
        const struct label_info *label = sample_label(measured, sample);
        bool is_caveat = label->key == KEY_UNAVAILABLE || label->key == KEY_GHC_TIMINGS;
        if (is_caveat && interner_find(&figures->texts, span_of(label->text)) == NOT_INTERNED)
            results_copy(figures, measured, sample);
        if (!starts_with(label->metric, PATH_RTS) && !metric_is_of_a_phase(label->metric))
            continue;
        AUTO_FREE char *metric = xasprintf("%s%s", path.data, label->metric + strlen(PATH_RUN));
        results_add(figures, results_label_of(figures, name, metric, NULL), sample_number(sample));
    }
}

static struct error *measure_compile(const struct compilation *compilation, char *const *arguments,
                                     struct results *measured)
{
    AUTO_STRVEC(words);
    add_command(&words, compilation, arguments);
    const struct plan plan = {.ghc_timings = compilation->benchmark->plan.ghc_timings,
                              .runs_ghc = true};
    struct input no_input = {.kind = INPUT_FILE, .path = "/dev/null"};
    const struct runner_setup setup = {.plan = &plan,
                                       .name = compilation->benchmark->name,
                                       .words = words.items,
                                       .base = compilation->base,
                                       .input = &no_input,
                                       .results = measured};
    struct runner_tally tally;
    TRY(schedule_run_one(&setup, NULL, &tally));
    AUTO(batches_deinit) struct batches batches;
    batches_init(&batches, measured);
    if (!tally.good) {
        const char *cause = run_failure_cause(or_empty(batch_failure(batches.items)));
        return error_new("%s failed: %s", words.items[0], cause ? cause : "it was interrupted");
    }
    /* If every compile lacked its figures, a gate would judge the runs alone. */
    if (!batch_column(batches.items, METRIC_ALLOCATED))
        return error_new("%s gave no figures; it must pass all its arguments to GHC, and add no "
                         "+RTS -s or -t of its own",
                         words.items[0]);
    return NULL;
}

/* The object of an .hs-boot file holds no code. */
static bool is_linked(const char *object)
{
    return !span_ends(span_of(object), "-boot");
}

/* The object of a module such as Data.Tree lies in a folder, which GHC does not make under -o. */
static struct error *create_folder_of(const struct compilation *compilation, const char *object)
{
    AUTO_FREE char *folder = path_folder(object);
    AUTO_FREE char *path = launch_resolve(compilation->base, folder);
    if (path_exists(path))
        return NULL;
    TRY(create_folder_of(compilation, folder));
    return folder_create(path);
}

static struct error *compile_source(const struct compilation *compilation, size_t index)
{
    char *source = compilation->sources.items[index];
    char *object = compilation->objects.items[index];
    AUTO_STRVEC(arguments);
    strvec_extend(&arguments, (char *[]){"-c", source, NULL});
    add_folder_flags(&arguments, compilation->output, compilation->output);
    TRY(create_folder_of(compilation, object));
    if (!is_linked(object))
        return run_unmeasured(compilation, arguments.items);
    strvec_extend(&arguments, (char *[]){"-o", object, NULL});
    /* The runtime's report is asked for among the arguments, which any wrapper script passes on. */
    AUTO_FREE char *report = xasprintf("-t%s.stats", object);
    strvec_extend(&arguments, (char *[]){"+RTS", report, "--machine-readable", "-RTS", NULL});
    AUTO_RESULTS(measured);
    TRY(measure_compile(compilation, arguments.items, &measured));
    add_figures(compilation, object, &measured);
    return NULL;
}

static struct error *link_objects(const struct compilation *compilation)
{
    AUTO_STRVEC(arguments);
    strvec_extend(&arguments, (char *[]){"-rtsopts", "-o", NULL});
    strvec_adopt(&arguments, xasprintf("%s/" EXECUTABLE, compilation->program->name));
    for (size_t i = 0; i < compilation->objects.count; i++)
        if (is_linked(compilation->objects.items[i]))
            strvec_add(&arguments, compilation->objects.items[i]);
    return error_at(run_unmeasured(compilation, arguments.items), "linking");
}

/* A boot script makes input or expected output. What it prints is shown only if it fails. */
static struct error *run_boot_script(const struct compilation *compilation)
{
    const struct nofib_program *program = compilation->program;
    AUTO_FREE char *folder = launch_resolve(compilation->base, program->name);
    AUTO_FREE char *output = launch_resolve(compilation->base, compilation->output);
    AUTO_FREE char *script = xasprintf("%s/boot.sh", folder);
    if (!path_exists(script))
        return NULL;
    AUTO_CLOSE int log = -1;
    TRY(file_create_scratch(&log));
    AUTO(launch_deinit) struct launch launch;
    launch_init_copy(&launch, compilation->base);
    process_env_move(&launch.env, folder);
    launch.stderr_fd = log;
    char *mode = (char *)nofib_mode_name(program->mode);
    char *words[] = {"bash", "boot.sh", folder, output, program->ghc.items[0], mode, NULL};
    struct error *error = error_at(compile_ask(&launch, words, NULL), "boot.sh");
    AUTO_STRBUF(printed);
    if (error && lseek(log, 0, SEEK_SET) == 0 && fd_read_all(log, &printed))
        fd_write_all(compilation->base->stderr_fd, strbuf_span(&printed));
    return error;
}

struct error *nofib_compile(const struct benchmark *benchmark, const struct launch *base,
                            struct results *figures)
{
    const struct nofib_program *program = benchmark->nofib;
    AUTO(compilation_deinit)
    struct compilation compilation = {.benchmark = benchmark,
                                      .program = program,
                                      .base = base,
                                      .output = xasprintf("%s/" OUTPUT_FOLDER, program->name),
                                      .figures = figures};
    AUTO_FREE char *output = launch_resolve(base, compilation.output);
    TRY(nofib_program_check(program));
    TRY(folder_create(output));
    TRY(find_modules(&compilation));
    find_c_files(&compilation);
    for (size_t i = 0; i < compilation.sources.count; i++) {
        const char *source = compilation.sources.items[i];
        TRY(error_at(compile_source(&compilation, i), "compiling %s", path_base(source)));
    }
    TRY(link_objects(&compilation));
    return run_boot_script(&compilation);
}
