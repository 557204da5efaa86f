#include "ghc-perf/doctor/checkup.h"

#include "ghc-perf/base/system/file.h"

void checkup_add(struct checkup *checkup, const char *name, enum check_state state,
                 const char *cure, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *finding = xvasprintf(format, args);
    va_end(args);
    ARRAY_PUSH(*checkup,
               (struct checkup_item){name, state, finding,
                                     cure && state >= CHECK_NOISE ? xstrdup(cure) : NULL});
}

void checkup_deinit(struct checkup *checkup)
{
    for (size_t i = 0; i < checkup->count; i++) {
        free(checkup->items[i].finding);
        free(checkup->items[i].cure);
    }
    free(checkup->items);
    *checkup = (struct checkup){0};
}

static void check_runtime(struct checkup *checkup, const struct target *target)
{
    const struct ghc_binary *binary = &target->binary;
    checkup_add(checkup, "program", CHECK_OK, NULL, "%s, built by GHC%s%s, with a %s runtime",
                target->executable, binary->version ? " " : "",
                binary->version ? binary->version : "", binary->dynamic ? "shared" : "static");
    const char *flag = ghc_way_has(binary->way, "debug") ? "-debug"
                       : ghc_way_has(binary->way, "p")   ? "-prof"
                                                         : NULL;
    AUTO_FREE char *cure = flag ? xasprintf("build it without %s", flag) : NULL;
    checkup_add(checkup, "rts way",
                flag          ? CHECK_NOISE
                : binary->way ? CHECK_OK
                              : CHECK_UNKNOWN,
                cure, "%s%s", binary->way ? binary->way : "not recorded",
                flag ? ", which is slower than the normal runtime" : "");
    if (binary->mode == LINK_UNKNOWN)
        checkup_add(checkup, "link mode", CHECK_UNKNOWN, NULL,
                    "not recorded, as the program is stripped or has its own C main");
    else
        checkup_add(checkup, "link mode", CHECK_OK, NULL, "-rtsopts=%s%s%s",
                    link_mode_name(binary->mode), binary->with_rtsopts ? ", -with-rtsopts=" : "",
                    binary->with_rtsopts ? binary->with_rtsopts : "");
}

static void check_route(struct checkup *checkup, const struct target *target,
                        char *const *arguments)
{
    AUTO(rts_route_deinit) struct rts_route route;
    rts_route_init(&route, target, arguments, getenv("GHCRTS"), RTS_AUTO);
    const char *detail = route.way_in == ROUTE_MACHINE
                             ? "all of them"
                             : "allocation, residency, collections, and times to the millisecond";
    bool doubtful = target->binary.mode == LINK_UNKNOWN;
    if (route.way_in == ROUTE_NONE)
        checkup_add(checkup, "rts figures", route.expected ? CHECK_LACKING : CHECK_OK, NULL,
                    "none: %s", route.obstacle);
    else
        checkup_add(checkup, "rts figures", doubtful ? CHECK_UNKNOWN : CHECK_OK, NULL,
                    "%s, from %s%s", detail, rts_route_name(&route),
                    doubtful ? ", unless it was linked with -rtsopts=none or ignoreAll" : "");
}

struct error *checkup_program(struct checkup *checkup, char *const *words)
{
    AUTO_FREE char *path = NULL;
    TRY(path_find_program(words[0], &path));
    AUTO(target_deinit) struct target target;
    target_init(&target, path);
    if (target.kind == TARGET_HASKELL)
        check_runtime(checkup, &target);
    else
        checkup_add(checkup, "program", CHECK_OK, NULL, "%s, %s",
                    target.executable ? target.executable : path,
                    target.kind == TARGET_NATIVE   ? "not built by GHC"
                    : target.kind == TARGET_SCRIPT ? "a script"
                                                   : "which starts other programs");
    check_route(checkup, &target, words + 1);
    checkup_add(checkup, "process figures", CHECK_OK, NULL,
                "wall and CPU time, peak memory, faults and switches");
    return NULL;
}
