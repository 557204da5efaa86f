#include "ghc-perf/ghc/rts/route.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context_key.h"

static void add_flag_text(struct strvec *flags, const char *text)
{
    while (text && *(text += strspn(text, " \t\r\n"))) {
        size_t length = strcspn(text, " \t\r\n");
        strvec_adopt(flags, xstrndup(text, length));
        text += length;
    }
}

/* The runtime stops looking at "--", but a launcher hands on what follows it. */
static void add_argument_flags(struct strvec *flags, char *const *arguments, bool launcher)
{
    bool inside = false;
    for (; arguments && *arguments; arguments++) {
        AUTO_STRVEC(words);
        char special;
        if (equal(*arguments, "--RTS") || (equal(*arguments, "--") && !launcher))
            return;
        if (equal(*arguments, "+RTS") || equal(*arguments, "-RTS"))
            inside = **arguments == '+';
        else if (inside)
            strvec_adopt(flags, xstrndup(*arguments, launcher ? strcspn(*arguments, ";&|")
                                                              : strlen(*arguments)));
        else if (launcher && strstr(*arguments, " +RTS ") &&
                 !failed(words_split(*arguments, &words, &special)))
            add_argument_flags(flags, words.items, true); /* the text of a shell command */
    }
}

/* Build tools are Haskell programs too, and take the flags before "--" for themselves. */
static char *const *program_arguments(const struct target *target, char *const *arguments)
{
    if (target->kind != TARGET_LAUNCHER ||
        (!starts_with(target->name, "cabal") && !equal(target->name, "stack")))
        return arguments;
    while (*arguments && !equal(*arguments, "--"))
        arguments++;
    return arguments;
}

/* In the order in which the runtime reads them, so the last of a kind wins. */
static void find_user_flags(struct strvec *flags, const struct target *target,
                            char *const *arguments, const char *ghcrts)
{
    enum link_mode mode = target->binary.mode;
    add_flag_text(flags, target->binary.with_rtsopts);
    if (mode != LINK_NONE && mode != LINK_IGNORE_ALL)
        add_flag_text(flags, ghcrts);
    if (mode != LINK_IGNORE && mode != LINK_IGNORE_ALL)
        add_argument_flags(flags, program_arguments(target, arguments),
                           target->kind != TARGET_HASKELL);
    /* With this flag the compiler turns on the one-line report itself. */
    if (target->binary.compiler && one_of("-Rghc-timing", (const char *const *)arguments))
        strvec_add(flags, "-t");
}

static bool follow_user(struct rts_route *route, const struct strvec *flags)
{
    for (size_t i = flags->count; i-- > 0;) {
        const char *flag = flags->items[i];
        if (flag[0] != '-' || !flag[1] || !strchr("sSt", flag[1]))
            continue;
        bool to_stderr = !flag[2] || equal(flag + 2, "stderr") || equal(flag + 2, "/dev/stderr");
        route->way_in = to_stderr ? ROUTE_USER_STDERR : ROUTE_USER_FILE;
        route->user_file = to_stderr ? NULL : xstrdup(flag + 2);
        return true;
    }
    return false;
}

static char *launcher_obstacle(const struct target *target)
{
    const char *cure = "measure the Haskell program itself, or add --rts on if this runs just one";
    if (starts_with(target->name, "cabal"))
        cure = "measure \"$(cabal list-bin NAME)\" itself, or end the command with -- +RTS -s";
    else if (equal(target->name, "stack"))
        cure = "measure \"$(stack exec which NAME)\" itself, or end the command with -- +RTS -s";
    else if (starts_with(target->name, "run"))
        cure = "compile the program with ghc -O and measure the executable";
    return xasprintf("%s %s, and which Haskell program it runs, if any, cannot be told; %s",
                     target->name,
                     target->kind == TARGET_SCRIPT ? "is a script" : "starts other programs", cure);
}

static void choose_for_haskell(struct rts_route *route, const struct target *target)
{
    enum link_mode mode = target->binary.mode;
    if (mode == LINK_NONE || mode == LINK_IGNORE_ALL)
        route->obstacle =
            xasprintf("%s was linked with -rtsopts=%s; link it with -rtsopts, or without that flag",
                      target->name, link_mode_name(mode));
    else if (target->privileged)
        route->obstacle = xasprintf("%s is set-user-ID or set-group-ID, so its runtime refuses "
                                    "flags; measure a copy without that bit",
                                    target->name);
    else
        route->way_in = mode == LINK_ALL    ? ROUTE_MACHINE
                        : mode == LINK_SOME ? ROUTE_ARGUMENT
                                            : ROUTE_ENVIRONMENT;
}

void rts_route_init(struct rts_route *route, const struct target *target, char *const *arguments,
                    const char *ghcrts, enum rts_mode mode)
{
    *route = (struct rts_route){.indirect = target->kind != TARGET_HASKELL};
    if (target->kind == TARGET_NATIVE && mode != RTS_ON) {
        route->obstacle = xasprintf("%s was not built by GHC", target->name);
        return;
    }
    AUTO_STRVEC(flags);
    find_user_flags(&flags, target, arguments, ghcrts);
    route->user_flags = flags.count ? strvec_join(&flags, " ") : NULL;
    route->expected = mode != RTS_OFF;
    if (mode == RTS_OFF)
        route->obstacle = xstrdup("--rts off");
    else if (follow_user(route, &flags))
        return;
    else if (target->kind == TARGET_HASKELL)
        choose_for_haskell(route, target);
    else if (mode == RTS_ON)
        route->way_in = ROUTE_ENVIRONMENT;
    else
        route->obstacle = launcher_obstacle(target);
}

void rts_route_deinit(struct rts_route *route)
{
    free(route->user_flags);
    free(route->user_file);
    free(route->obstacle);
    *route = (struct rts_route){0};
}

const char *rts_route_name(const struct rts_route *route)
{
    static const char *const names[] = {
        [ROUTE_NONE] = NULL,
        [ROUTE_MACHINE] = RTS_SOURCE_MACHINE_READABLE,
        [ROUTE_ARGUMENT] = "+RTS -s",
        [ROUTE_ENVIRONMENT] = "GHCRTS=-s",
        [ROUTE_USER_STDERR] = "the program's own report on stderr",
        [ROUTE_USER_FILE] = "the program's own report file",
    };
    return names[route->way_in];
}

void rts_route_arguments(const struct rts_route *route, const char *file, struct strvec *arguments)
{
    if (route->way_in != ROUTE_MACHINE && route->way_in != ROUTE_ARGUMENT)
        return;
    strvec_add(arguments, "+RTS");
    if (route->way_in == ROUTE_MACHINE) {
        strvec_adopt(arguments, xasprintf("-t%s", file));
        strvec_add(arguments, "--machine-readable");
    } else {
        strvec_add(arguments, "-s");
    }
    strvec_add(arguments, "-RTS");
}

char *rts_route_environment(const struct rts_route *route, const char *ghcrts)
{
    if (route->way_in != ROUTE_ENVIRONMENT)
        return NULL;
    return ghcrts && *ghcrts ? xasprintf("GHCRTS=%s -s", ghcrts) : xstrdup("GHCRTS=-s");
}
