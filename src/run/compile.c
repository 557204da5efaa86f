#include "ghc-perf/run/compile.h"

#include <unistd.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/signals.h"
#include "ghc-perf/run/pass.h"

struct tool_setup {
    const struct launch *base;
    double timeout; /* In seconds for each tool, or 0 for none. */
};

/* The tool runs as --prepare does. It gets the command's folder and log, and ends at a signal. */
static struct error *run_in_pass(struct pass *pass, const struct tool_setup *setup,
                                 char *const *words, int stdout_fd)
{
    TRY(error_hint(launch_init_program(&pass->launch, setup->base, words),
                   "install it, or add it to PATH"));
    pass->launch.stdout_fd = stdout_fd;
    TRY(spawner_start(&pass->spawner, &pass->launch));
    struct input no_input = {.kind = INPUT_FILE, .path = "/dev/null"};
    struct pass_result result;
    struct pass_request request = {.input = &no_input, .most_runs = 1, .timeout = setup->timeout};
    TRY(pass_run(pass, request, &result));
    if (signals_received())
        return error_new("it was interrupted");
    AUTO_FREE char *failure = outcome_describe_failure(result.last, setup->timeout);
    return failure ? error_new("%s failed: %s", words[0], failure) : NULL;
}

static struct error *run_tool(void *data, char *const *words, struct strbuf *out)
{
    const struct tool_setup *setup = data;
    AUTO_CLOSE int capture = -1;
    if (out)
        TRY(file_create_scratch(&capture));
    struct pass *pass = xcalloc(1, sizeof *pass);
    struct error *error = run_in_pass(pass, setup, words, out ? capture : setup->base->stderr_fd);
    pass_destroy(pass);
    if (!error && out && (lseek(capture, 0, SEEK_SET) != 0 || !fd_read_all(capture, out)))
        return error_errno("cannot read what %s printed", words[0]);
    return error;
}

struct error *compile_program(struct strvec *words, struct launch *base, const struct plan *plan,
                              struct compile_options options, char **description)
{
    *description = NULL;
    if (source_kind_of(base->env.folder, words->items[0]) == SOURCE_NONE) {
        if (plan->ghc)
            warner_say(options.warner, "--ghc has no effect on %s, which is not a source",
                       words->items[0]);
        return NULL;
    }
    struct recipe recipe = {
        .source = words->items[0],
        .ghc = plan->ghc,
        .for_profile = options.for_profile,
        .verbose = options.verbose,
        .env = &base->env,
        .run = run_tool,
        .data = &(struct tool_setup){.base = base},
        .warner = options.warner,
    };
    AUTO(built_program_deinit) struct built_program built;
    TRY(recipe_build(&recipe, &built));
    free(words->items[0]);
    words->items[0] = TAKE(built.path);
    *description = TAKE(built.description);
    if (options.usual_folder)
        *options.usual_folder = TAKE(built.usual_folder);
    return NULL;
}

struct error *compile_trial(const struct trial_request *request, struct launch *base,
                            struct built_program *built)
{
    struct recipe recipe = {
        .source = request->source,
        .ghc = request->ghc,
        .for_profile = request->for_profile,
        .env = &base->env,
        .run = run_tool,
        .data = &(struct tool_setup){.base = base, .timeout = request->timeout},
        .trial = &request->trial,
    };
    return recipe_build(&recipe, built);
}

struct error *compile_ask(const struct launch *base, char *const *words, struct strbuf *out)
{
    return run_tool(&(struct tool_setup){.base = base}, words, out);
}

void compile_identify(const struct launch *base, const struct strvec *ghc,
                      struct compiler_identity *identity)
{
    struct process_env env = base->env;
    struct recipe recipe = {
        .env = &env, .run = run_tool, .data = &(struct tool_setup){.base = base}};
    compiler_identity_init(identity, &recipe, ghc->items[0]);
    compiler_identity_add_packages(identity, &recipe, ghc);
}
