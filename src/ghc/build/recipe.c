#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/words.h"
#include "ghc/build/tools.h"

struct error *compiler_words(const char *ghc, struct strvec *words)
{
    char special;
    TRY(error_at(words_split(ghc, words, &special), "--ghc"));
    if (words->count && words->items[0][0] == '-')
        return error_new("--ghc takes the compiler and then its flags, as in --ghc 'ghc %s'", ghc);
    return NULL;
}

struct error *recipe_build(const struct recipe *recipe, struct built_program *built)
{
    *built = (struct built_program){0};
    AUTO_STRVEC(ghc);
    if (recipe->ghc)
        TRY(compiler_words(recipe->ghc, &ghc));
    bool has_command = recipe->trial && recipe->trial->command;
    bool is_target = !has_command && starts_with(recipe->source, CABAL_PREFIX);
    if (!is_target && !ghc.count)
        strvec_add(&ghc, "ghc");
    struct error *error;
    if (has_command)
        error = build_with_command(recipe, &ghc, built);
    else if (is_target)
        error = build_with_cabal(recipe, &ghc, built);
    else
        error = build_with_ghc(recipe, &ghc, built);
    if (!error && !is_target)
        built->compiler = xstrdup(ghc.items[0]);
    /* A trial's caller knows better what to call the build. */
    return recipe->trial ? error : error_at(error, "cannot build %s", recipe->source);
}

void built_program_deinit(struct built_program *built)
{
    free(built->path);
    free(built->description);
    free(built->compiler);
    free(built->usual_folder);
    *built = (struct built_program){0};
}
