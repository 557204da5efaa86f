#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/words.h"
#include "ghc/build/tools.h"

struct error *recipe_build(const struct recipe *recipe, struct built_program *built)
{
    *built = (struct built_program){0};
    AUTO_STRVEC(ghc);
    char special;
    if (recipe->ghc)
        TRY(error_at(words_split(recipe->ghc, &ghc, &special), "--ghc"));
    if (ghc.count && ghc.items[0][0] == '-')
        return error_new("--ghc takes the compiler and then its flags, as in --ghc 'ghc %s'",
                         recipe->ghc);
    bool is_target = starts_with(recipe->source, CABAL_PREFIX);
    if (!is_target && !ghc.count)
        strvec_add(&ghc, "ghc");
    struct error *error =
        is_target ? build_with_cabal(recipe, &ghc, built) : build_with_ghc(recipe, &ghc, built);
    return error_at(error, "cannot build %s", recipe->source);
}

void built_program_deinit(struct built_program *built)
{
    free(built->path);
    free(built->description);
    *built = (struct built_program){0};
}
