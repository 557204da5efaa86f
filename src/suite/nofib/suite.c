/* The suite that `ghc-perf nofib` measures, which has no file. */
#include "ghc-perf/base/system/file.h"
#include "suite/nofib/program.h"

static struct error *add_program(struct suite *suite, const char *tree, const char *name,
                                 enum nofib_mode mode, const struct plan *plan)
{
    struct nofib_program *program;
    TRY(nofib_program_create(tree, name, mode, &program));
    char *command = nofib_program_command(program);
    ARRAY_PUSH(suite->benchmarks, (struct benchmark){.name = program->name,
                                                     .command = command,
                                                     .family = suite->benchmarks.count,
                                                     .nofib = program});
    struct benchmark *benchmark = &suite->benchmarks.items[suite->benchmarks.count - 1];
    strvec_adopt(&benchmark->texts, command);
    plan_init_copy(&benchmark->plan, plan);
    benchmark->plan.name = benchmark->name;
    interner_add(&suite->names, span_of(name));
    return nofib_program_adopt(suite, benchmark);
}

struct error *suite_init_nofib(struct suite *suite, const struct nofib_choice *choice,
                               const struct plan *plan)
{
    *suite = (struct suite){.folder = path_absolute(".")};
    AUTO_FREE char *tree = path_absolute(choice->tree);
    AUTO_STRVEC(names);
    struct error *error = tree_list(tree, choice, &names, &suite->skipped);
    for (size_t i = 0; i < names.count && !error; i++)
        error = add_program(suite, tree, names.items[i], choice->mode, plan);
    if (error)
        suite_deinit(suite);
    return error;
}
