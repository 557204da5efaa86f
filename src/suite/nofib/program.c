#include "suite/nofib/program.h"

#include <inttypes.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/folder.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/run/compile.h"

struct error *nofib_program_create(const char *tree, const char *name, enum nofib_mode mode,
                                   struct nofib_program **program)
{
    struct makefile makefile;
    TRY(tree_read_makefile(tree, name, mode, &makefile));
    *program = xcalloc(1, sizeof **program);
    **program = (struct nofib_program){
        .tree = xstrdup(tree), .name = xstrdup(name), .mode = mode, .makefile = makefile};
    return NULL;
}

void nofib_program_destroy(struct nofib_program *program)
{
    if (!program)
        return;
    free(program->tree);
    free(program->name);
    makefile_deinit(&program->makefile);
    strvec_deinit(&program->ghc);
    free(program->compiler_id);
    free(program);
}

/* A mode that has no arguments of its own takes those of norm. */
static const char *variable_of_mode(const struct nofib_program *program)
{
    if (program->mode == MODE_FAST && *makefile_words(&program->makefile, "FAST_OPTS"))
        return "FAST_OPTS";
    if (program->mode == MODE_SLOW && *makefile_words(&program->makefile, "SLOW_OPTS"))
        return "SLOW_OPTS";
    return "NORM_OPTS";
}

char *nofib_program_command(const struct nofib_program *program)
{
    AUTO_STRVEC(words);
    strvec_add(&words, EXECUTABLE);
    strvec_extend(&words, makefile_words(&program->makefile, "PROG_ARGS"));
    strvec_extend(&words, makefile_words(&program->makefile, variable_of_mode(program)));
    return words_quote(words.items);
}

struct error *nofib_program_check(const struct nofib_program *program)
{
    const char *variables[] = {
        "PROG_ARGS", variable_of_mode(program), "SRCS", "EXCLUDED_SRCS", "SRC_DEPS", "SRC_HC_OPTS",
        "STDIN_FILE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        for (char *const *word = makefile_words(&program->makefile, variables[i]); *word; word++)
            if (strstr(*word, "$(") || strstr(*word, "${"))
                return error_new("%s in its Makefile has '%s', which only make can expand",
                                 variables[i], *word);
    return NULL;
}

static struct error *check_settings(const struct benchmark *benchmark)
{
    const struct plan *plan = &benchmark->plan;
    const struct {
        const char *name;
        bool is_given;
    } settings[] = {
        {"cabal", plan->cabal.count},
        {"shell", plan->shell},
        {"stdin", plan->stdin_path},
        {"stdout", plan_stdout_file(plan)},
        {"expect-stdout", plan->expected_stdout},
        {"directory", benchmark->directory},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].is_given)
            return error_new("'%s' does not go with nofib, whose tree says how each benchmark is "
                             "run, in a temporary folder",
                             settings[i].name);
    for (size_t i = 0; i < plan->params.count; i++)
        if (starts_with(plan->params.items[i], "mode="))
            return error_new("the parameter 'mode' is kept for nofib's mode; choose another");
    return NULL;
}

const char *nofib_compiler_command(const struct benchmark *benchmark)
{
    return benchmark->plan.ghc ? benchmark->plan.ghc : "ghc";
}

/* To identify a compiler takes a while, so the suite remembers what it has found. */
static const struct compiler_identity *identity_of(struct suite *suite, const struct launch *base,
                                                   const struct strvec *ghc)
{
    AUTO_FREE char *command = words_quote(ghc->items);
    uint32_t id = interner_add(&suite->compilers, span_of(command));
    if (id == suite->compiler_identities.count) {
        struct compiler_identity *identity = xcalloc(1, sizeof *identity);
        compile_identify(base, ghc, identity);
        ARRAY_PUSH(suite->compiler_identities, identity);
    }
    return suite->compiler_identities.items[id];
}

/* The compiler runs in another folder, so its path is made absolute. Its links are left alone. */
static struct error *find_compiler(struct suite *suite, const struct benchmark *benchmark)
{
    struct nofib_program *program = benchmark->nofib;
    TRY(compiler_words(nofib_compiler_command(benchmark), &program->ghc));
    if (!program->ghc.count)
        return error_new("--ghc names no compiler");
    AUTO(launch_deinit) struct launch base;
    launch_init(&base, suite->folder);
    for (size_t i = 0; i < benchmark->environment.count; i++)
        variables_set(&base.env.variables, xstrdup(benchmark->environment.items[i]));
    AUTO_FREE char *found = NULL;
    struct error *error = process_env_find_program(&base.env, program->ghc.items[0], &found);
    if (error) {
        const char *name = program->ghc.items[0];
        suite_note_missing(suite, error_at(error, "--ghc"), *name == '/' || !strchr(name, '/'));
        program->compiler_id = xstrdup("");
        return NULL;
    }
    free(program->ghc.items[0]);
    program->ghc.items[0] = path_in(suite->folder, found);
    program->compiler = identity_of(suite, &base, &program->ghc);
    AUTO_FREE char *all =
        xasprintf("%s\n%s\n%s", nofib_compiler_command(benchmark), nofib_mode_name(program->mode),
                  strbuf_text(&program->compiler->text));
    program->compiler_id = xasprintf("%016" PRIx64, span_fnv_hash(EMPTY_FNV_HASH, span_of(all)));
    return NULL;
}

struct error *nofib_program_adopt(struct suite *suite, struct benchmark *benchmark)
{
    struct plan *plan = &benchmark->plan;
    TRY(check_settings(benchmark));
    TRY(find_compiler(suite, benchmark));
    /* Some benchmarks differ between modes only in their input, which a gate must not overlook. */
    strvec_adopt(&plan->params, xasprintf("mode=%s", nofib_mode_name(benchmark->nofib->mode)));
    plan->ignores_line_breaks = true;
    plan->sizes_text = true;
    return NULL;
}

struct error *nofib_program_check_compiler(const struct nofib_program *program)
{
    const char *changed =
        program->compiler ? compiler_identity_changed_file(program->compiler) : NULL;
    if (!changed)
        return NULL;
    return error_new("the compiler is no longer the one that we started with, as %s has changed",
                     changed);
}

void nofib_program_fingerprint(const struct nofib_program *program, struct strbuf *out)
{
    AUTO_FREE char *folder = xasprintf("%s/%s", program->tree, program->name);
    AUTO_FREE char *parent = path_folder(folder);
    AUTO_STRVEC(paths);
    AUTO_STRVEC(neighbours);
    folder_list_files(folder, &paths);
    /* Some benchmarks include files of the folder above. */
    folder_list(parent, &neighbours);
    for (size_t i = 0; i < neighbours.count; i++)
        strvec_adopt(&paths, xasprintf("%s/%s", parent, neighbours.items[i]));
    strbuf_printf(out, "\n%s\n", program->compiler_id);
    for (size_t i = 0; i < paths.count; i++)
        file_fingerprint(out, paths.items[i]);
}
