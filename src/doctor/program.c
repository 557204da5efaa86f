/* Checks what kind of program the user has named, and which figures a run of it will give. */
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/doctor/checkup.h"
#include "ghc-perf/ghc/build/source.h"
#include "ghc-perf/ghc/rts/route.h"

static void check_haskell_program(struct checkup *checkup, const struct target *target)
{
    const struct ghc_binary *binary = &target->binary;
    AUTO_FREE char *compiler =
        binary->version ? xasprintf("GHC %s", binary->version) : xstrdup("GHC");
    checkup_add(checkup, "program", CHECK_OK, NULL, "%s, built by %s, with a %s runtime",
                target->executable, compiler, binary->dynamic ? "shared" : "static");
}

static void check_other_program(struct checkup *checkup, const struct target *target,
                                const char *path)
{
    const char *kind = "which starts other programs";
    if (target->kind == TARGET_NATIVE)
        kind = "not built by GHC";
    else if (target->kind == TARGET_SCRIPT)
        kind = "a script";
    checkup_add(checkup, "program", CHECK_OK, NULL, "%s, %s",
                target->executable ? target->executable : path, kind);
}

/* Returns the flag of GHC that selected a slow runtime, or NULL if the runtime is a normal one. */
static const char *slowing_flag(const char *way)
{
    if (ghc_way_has(way, "debug"))
        return "-debug";
    return ghc_way_has(way, "p") ? "-prof" : NULL;
}

static void check_way(struct checkup *checkup, const char *way)
{
    if (!way) {
        checkup_add(checkup, "rts way", CHECK_UNKNOWN, NULL, "not recorded");
        return;
    }
    const char *flag = slowing_flag(way);
    if (!flag) {
        checkup_add(checkup, "rts way", CHECK_OK, NULL, "%s", way);
        return;
    }
    AUTO_FREE char *cure = xasprintf("build it without %s", flag);
    checkup_add(checkup, "rts way", CHECK_NOISE, cure,
                "%s, which is slower than the normal runtime", way);
}

static void check_link_mode(struct checkup *checkup, const struct ghc_binary *binary)
{
    if (binary->mode == LINK_UNKNOWN)
        checkup_add(checkup, "link mode", CHECK_UNKNOWN, NULL,
                    "not recorded, as the program is stripped or has its own C main");
    else if (binary->with_rtsopts)
        checkup_add(checkup, "link mode", CHECK_OK, NULL, "-rtsopts=%s, -with-rtsopts=%s",
                    link_mode_name(binary->mode), binary->with_rtsopts);
    else
        checkup_add(checkup, "link mode", CHECK_OK, NULL, "-rtsopts=%s",
                    link_mode_name(binary->mode));
}

static void check_rts_figures(struct checkup *checkup, const struct target *target,
                              char *const *arguments)
{
    AUTO(rts_route_deinit) struct rts_route route;
    struct rts_request request = {.arguments = arguments, .ghcrts = getenv("GHCRTS")};
    failed(rts_route_init(&route, target, &request)); /* Only added flags can make it fail. */
    if (route.way_in == ROUTE_NONE) {
        checkup_add(checkup, "rts figures", route.expected ? CHECK_LACKING : CHECK_OK, NULL,
                    "none: %s", route.obstacle);
        return;
    }
    const char *figures = "allocation, residency, collections, and times to the millisecond";
    if (route.way_in == ROUTE_MACHINE)
        figures = "all of them";
    if (target->binary.mode == LINK_UNKNOWN)
        checkup_add(checkup, "rts figures", CHECK_UNKNOWN, NULL,
                    "%s, from %s, unless it was linked with -rtsopts=none or ignoreAll", figures,
                    rts_route_name(&route));
    else
        checkup_add(checkup, "rts figures", CHECK_OK, NULL, "%s, from %s", figures,
                    rts_route_name(&route));
}

static void check_source(struct checkup *checkup, const char *source, const char *tool)
{
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *cure = xasprintf("install %s, or add it to PATH", tool);
    if (failed(path_find_program(tool, &path)))
        checkup_add(checkup, "program", CHECK_LACKING, cure, "%s, which cannot be built without %s",
                    source, tool);
    else
        checkup_add(checkup, "program", CHECK_OK, NULL, "%s, which %s will build", source, path);
}

struct error *checkup_program(struct checkup *checkup, char *const *words)
{
    enum source_kind source = source_kind_of(NULL, words[0]);
    if (source != SOURCE_NONE) {
        check_source(checkup, words[0], source == SOURCE_CABAL ? "cabal" : "ghc");
        return NULL;
    }
    AUTO_FREE char *path = NULL;
    TRY(path_find_program(words[0], &path));
    AUTO(process_env_deinit) struct process_env env;
    process_env_init(&env, NULL);
    AUTO(target_deinit) struct target target;
    target_init(&target, path, &env);
    if (target.kind == TARGET_HASKELL) {
        check_haskell_program(checkup, &target);
        check_way(checkup, target.binary.way);
        check_link_mode(checkup, &target.binary);
    } else {
        check_other_program(checkup, &target, path);
    }
    check_rts_figures(checkup, &target, words + 1);
    checkup_add(checkup, "process figures", CHECK_OK, NULL,
                "wall and CPU time, peak memory, faults and switches");
    return NULL;
}
