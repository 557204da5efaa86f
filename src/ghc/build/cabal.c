/* Builds a target of a cabal project, in a build folder that is not the user's own. */
#include "ghc-perf/base/json.h"
#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/ghc/binary/release.h"
#include "ghc-perf/ghc/build/identity.h"
#include "ghc-perf/linux/elf_file.h"
#include "ghc/build/cache.h"
#include "ghc/build/overlooked.h"
#include "ghc/build/tools.h"
#include "ghc/build/trial_compiler.h"

struct cabal {
    const struct recipe *recipe;
    struct strvec options; /* Those that decide the code. Every command must get the same. */
};

static void cabal_deinit(struct cabal *cabal)
{
    strvec_deinit(&cabal->options);
}

/* Runs `cabal COMMAND...` on the target, with FOLDER as the build folder. */
static struct error *run_cabal(const struct cabal *cabal, char *const *command, const char *folder,
                               struct strbuf *out)
{
    const struct recipe *recipe = cabal->recipe;
    AUTO_STRVEC(words);
    strvec_add(&words, "cabal");
    strvec_extend(&words, command);
    if (out || !recipe->verbose)
        strvec_add(&words, "-v0");
    strvec_adopt(&words, xasprintf("--builddir=%s", folder));
    strvec_extend(&words, cabal->options.items);
    strvec_add(&words, "--");
    strvec_add(&words, recipe->source + strlen(CABAL_PREFIX));
    return recipe->run(recipe->data, words.items, out);
}

/* Reads what cabal has written about its plan in the build folder FOLDER. */
static struct error *read_plan(const char *folder, json_t **plan)
{
    AUTO_FREE char *path = xasprintf("%s/cache/plan.json", folder);
    AUTO_STRBUF(text);
    TRY(file_read(path, &text));
    return json_parse(path, strbuf_span(&text), plan);
}

static const char *planned_version(json_t *plan)
{
    const char *compiler = json_text_at(plan, "compiler-id");
    return compiler + strcspn(compiler, "0123456789");
}

/* Returns the folder of a UNIT of the plan if it is one of the project's own packages, or NULL. */
static const char *local_folder(json_t *unit)
{
    bool is_local = equal(json_text_at(unit, "style"), "local");
    return is_local ? json_text_at(json_object_get(unit, "pkg-src"), "path") : NULL;
}

/* Whether cabal would overlook a change since the last build in FOLDER. */
static bool would_miss_a_change(const char *folder, struct file_stamp built)
{
    json_auto_t *plan = NULL;
    if (failed(read_plan(folder, &plan)))
        return false;
    size_t index;
    json_t *unit;
    json_array_foreach(json_object_get(plan, "install-plan"), index, unit)
    {
        if (local_folder(unit) &&
            has_overlooked_source(local_folder(unit), json_text_at(unit, "pkg-name"), built))
            return true;
    }
    return false;
}

/* The project may choose its own compiler, so cabal is asked which it would use. */
static struct error *ask_version(const struct cabal *cabal, const char *top, char **version)
{
    AUTO_FREE char *folder = xasprintf("%s/plan", top);
    AUTO_STRBUF(ignored);
    TRY(run_cabal(cabal, (char *[]){"build", "--dry-run", NULL}, folder, &ignored));
    json_auto_t *plan = NULL;
    TRY(read_plan(folder, &plan));
    *version = xstrdup(planned_version(plan));
    return NULL;
}

static struct error *add_naming_options(struct cabal *cabal, const char *top)
{
    AUTO_FREE char *version = NULL;
    TRY(ask_version(cabal, top, &version));
    for (char *const *flag = ghc_naming_flags(version); *flag; flag++) {
        /* With its own option for -g, cabal also keeps what that adds, and leaves dependencies. */
        if (equal(*flag, "-g"))
            strvec_add(&cabal->options, "--enable-debug-info");
        else
            strvec_adopt(&cabal->options, xasprintf("--ghc-option=%s", *flag));
    }
    return NULL;
}

/*
 * Before release 3.8, cabal gives --ghc-option to every dependency too, and would build them all
 * for each trial. So a trial's flags, and those of --ghc, are added by a script in the place of the
 * compiler. The dependencies are needed in the profiling way, so cabal must be told of that.
 */
static struct error *add_trial_options(struct cabal *cabal, const struct strvec *ghc,
                                       const char *top, char **compiler)
{
    const struct recipe *recipe = cabal->recipe;
    if (ghc->count) {
        *compiler = xstrdup(ghc->items[0]);
    } else if (recipe->trial->compiler) {
        *compiler = xstrdup(recipe->trial->compiler);
    } else {
        AUTO_FREE char *version = NULL;
        TRY(ask_version(cabal, top, &version));
        TRY(trial_compiler_find(recipe, version, compiler));
    }
    AUTO_STRVEC(flags);
    if (ghc->count)
        strvec_extend(&flags, ghc->items + 1);
    for (char *const *flag = recipe->trial->flags; flag && *flag; flag++) {
        if (equal(*flag, "-prof"))
            strvec_extend(&cabal->options,
                          (char *[]){"--enable-profiling", "--profiling-detail=none", NULL});
        else
            strvec_add(&flags, *flag);
    }
    AUTO_FREE char *script = NULL;
    TRY(trial_compiler_write(recipe, *compiler, &flags, &script));
    strvec_adopt(&cabal->options, xasprintf("--with-compiler=%s", script));
    return NULL;
}

static struct error *open_cached_folder(struct cabal *cabal, const struct strvec *ghc,
                                        struct build_folder *top)
{
    const struct recipe *recipe = cabal->recipe;
    if (ghc->count)
        strvec_adopt(&cabal->options, xasprintf("--with-compiler=%s", ghc->items[0]));
    for (size_t i = 1; i < ghc->count; i++)
        strvec_adopt(&cabal->options, xasprintf("--ghc-option=%s", ghc->items[i]));
    AUTO_FREE char *project = path_absolute(recipe->env->folder ? recipe->env->folder : ".");
    AUTO_FREE char *settings = xasprintf("cabal %d %s", recipe->for_profile, or_empty(recipe->ghc));
    AUTO(compiler_identity_deinit) struct compiler_identity compiler;
    compiler_identity_init(&compiler, recipe, ghc->count ? ghc->items[0] : "ghc");
    struct build_key key = {project, settings, strbuf_text(&compiler.text)};
    return build_folder_open(top, key, recipe->warner);
}

/* Returns the folder of the data files of the package NAME, whose sources are in FOLDER. */
static char *data_folder(const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s.cabal", folder, name);
    AUTO_STRBUF(text);
    failed(file_read(path, &text));
    struct span rest = strbuf_span(&text);
    struct span line, field;
    while (span_line(&rest, &line)) {
        if (!span_split(&line, ":", &field) || !line.data ||
            !span_is_nocase(span_trim(field), "data-dir"))
            continue;
        struct span value = span_trim(line);
        while (!value.length && span_line(&rest, &line))
            value = span_trim(line);
        if (span_eat(&value, "\"") && value.length)
            value.length--;
        AUTO_FREE char *relative = span_dup(value);
        return path_in(folder, relative);
    }
    return xstrdup(folder);
}

/* A package that is not installed finds its data files by a variable, which `cabal run` sets. */
static void point_at_data_files(json_t *plan, struct process_env *env)
{
    size_t index;
    json_t *unit;
    json_array_foreach(json_object_get(plan, "install-plan"), index, unit)
    {
        const char *name = json_text_at(unit, "pkg-name");
        const char *folder = local_folder(unit);
        AUTO_FREE char *variable = xasprintf("%s_datadir", name);
        for (char *at = variable; *at; at++)
            if (*at == '-')
                *at = '_';
        if (!folder || process_env_get(env, variable))
            continue;
        AUTO_FREE char *data = data_folder(folder, name);
        variables_set(&env->variables, xasprintf("%s=%s", variable, data));
    }
}

/* cabal runs a benchmark in its package's folder. Returns that, unless ENV is there already. */
static char *usual_folder_of(json_t *plan, const char *executable, const struct process_env *env)
{
    size_t index;
    json_t *unit;
    json_array_foreach(json_object_get(plan, "install-plan"), index, unit)
    {
        const char *folder = local_folder(unit);
        if (folder && starts_with(json_text_at(unit, "component-name"), "bench:") &&
            path_same_file(json_text_at(unit, "bin-file"), executable) &&
            !path_same_file(folder, env->folder ? env->folder : "."))
            return path_absolute(folder);
    }
    return NULL;
}

/* cabal may print other things first, such as the progress of fetching a repository. */
static struct error *find_executable(const struct cabal *cabal, const char *folder, char **path)
{
    AUTO_STRBUF(text);
    TRY(run_cabal(cabal, (char *[]){"list-bin", NULL}, folder, &text));
    struct span rest = span_trim(strbuf_span(&text));
    struct span line = rest;
    while (rest.length)
        span_line(&rest, &line);
    AUTO_FREE char *listed = span_dup(line);
    AUTO(elf_file_close) struct elf_file file = {0};
    if (span_ends(line, ".so") || !elf_file_open(listed, &file))
        return error_new("it is not one program; name an executable, as in --cabal exe:NAME");
    *path = TAKE(listed);
    return NULL;
}

struct error *build_with_cabal(const struct recipe *recipe, const struct strvec *ghc,
                               struct built_program *built)
{
    AUTO(cabal_deinit) struct cabal cabal = {.recipe = recipe};
    AUTO(build_folder_close) struct build_folder top = {0};
    if (recipe->trial) {
        TRY(build_folder_init_at(&top, recipe->trial->folder));
        TRY(add_trial_options(&cabal, ghc, top.work, &built->compiler));
    } else {
        TRY(open_cached_folder(&cabal, ghc, &top));
    }
    if (recipe->for_profile)
        TRY(add_naming_options(&cabal, top.work));

    AUTO_FREE char *folder = xasprintf("%s/dist", top.work);
    AUTO_FREE char *last_build = xasprintf("%s/last-build", top.work);
    if (would_miss_a_change(folder, file_stamp_of(last_build)))
        folder_remove(folder);
    /* Even a build that fails may have compiled some modules. */
    struct error *error = run_cabal(&cabal, (char *[]){"build", NULL}, folder, NULL);
    TRY(error_first(error, atomic_file_write(last_build, span_of(""))));
    json_auto_t *plan = NULL;
    TRY(read_plan(folder, &plan));
    point_at_data_files(plan, recipe->env);
    AUTO_FREE char *executable = NULL;
    TRY(find_executable(&cabal, folder, &executable));
    built->usual_folder = usual_folder_of(plan, executable, recipe->env);
    TRY(build_folder_keep(&top, executable, &built->path));
    AUTO_FREE char *options = cabal.options.count ? words_quote(cabal.options.items) : NULL;
    built->description = options ? xasprintf("cabal build %s", options) : xstrdup("cabal build");
    return NULL;
}
