#include "ghc-perf/ghc/names/package.h"

#include "ghc-perf/base/span.h"

/* Returns the name of a unit's package, which ends where its version begins. */
static struct span package_name(const char *unit)
{
    for (const char *dash = strchr(unit, '-'); dash; dash = strchr(dash + 1, '-')) {
        size_t length = strspn(dash + 1, "0123456789.");
        if (length && (dash[1 + length] == '-' || !dash[1 + length]))
            return span_between(unit, dash);
    }
    return span_of(unit);
}

/* Some releases of GHC give the libraries that they come with IDs that end in -inplace too. */
static bool comes_with_ghc(struct span name)
{
    static const char names[] =
        "array base binary bytestring Cabal Cabal-syntax containers deepseq directory exceptions "
        "file-io filepath ghc ghc-bignum ghc-boot ghc-boot-th ghc-compact ghc-experimental "
        "ghc-heap "
        "ghc-internal ghc-platform ghc-prim ghci haddock-library haskeline hpc integer-gmp mtl "
        "os-string parsec pretty process rts semaphore-compat stm template-haskell terminfo text "
        "time transformers unix xhtml";
    struct span rest = span_of(names);
    struct span known;
    while (span_split(&rest, " ", &known))
        if (span_equal(name, known))
            return true;
    return false;
}

bool package_is_local(const char *unit)
{
    return equal(unit, "main") || (strstr(unit, "-inplace") && !comes_with_ghc(package_name(unit)));
}

bool package_is_named(const char *unit, const char *program)
{
    return span_is_nocase(package_name(unit), program);
}
