#include "ghc-perf/ghc/rts/route.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context_key.h"

#define WHITE_SPACE " \t\r\n"

/* Adds the words of TEXT, which may be NULL. */
static void add_flag_text(struct strvec *flags, const char *text)
{
    if (!text)
        return;
    text += strspn(text, WHITE_SPACE);
    while (*text) {
        size_t length = strcspn(text, WHITE_SPACE);
        strvec_adopt(flags, xstrndup(text, length));
        text += length;
        text += strspn(text, WHITE_SPACE);
    }
}

/*
 * Adds the flags between +RTS and -RTS. The runtime stops looking at "--", but a launcher hands on
 * what follows that. A launcher's argument may also be a whole shell command, with flags inside.
 */
static void add_argument_flags(struct strvec *flags, char *const *arguments, bool launcher)
{
    bool inside = false;
    for (size_t i = 0; arguments && arguments[i]; i++) {
        const char *argument = arguments[i];
        if (equal(argument, "--RTS") || (equal(argument, "--") && !launcher))
            return;
        if (equal(argument, "+RTS")) {
            inside = true;
        } else if (equal(argument, "-RTS")) {
            inside = false;
        } else if (inside) {
            /* In a shell command, an operator may follow the flag with no space between. */
            size_t length = launcher ? strcspn(argument, ";&|") : strlen(argument);
            strvec_adopt(flags, xstrndup(argument, length));
        } else if (launcher && strstr(argument, " +RTS ")) {
            AUTO_STRVEC(words);
            char special;
            if (!failed(words_split(argument, &words, &special)))
                add_argument_flags(flags, words.items, true);
        }
    }
}

/*
 * Skips the arguments that never reach the program. cabal and stack are Haskell programs too, and
 * take the RTS flags before "--" for themselves.
 */
static char *const *program_arguments(const struct target *target, char *const *arguments)
{
    if (target->kind != TARGET_LAUNCHER)
        return arguments;
    if (!starts_with(target->name, "cabal") && !equal(target->name, "stack"))
        return arguments;
    while (*arguments && !equal(*arguments, "--"))
        arguments++;
    return arguments;
}

/* Lists the user's flags in the order in which the runtime reads them, so the last of a kind wins.
 */
static void find_user_flags(struct strvec *flags, const struct target *target,
                            char *const *arguments, const char *ghcrts)
{
    enum link_mode mode = target->binary.mode;
    bool launcher = target->kind != TARGET_HASKELL;
    add_flag_text(flags, target->binary.with_rtsopts);
    if (mode != LINK_NONE && mode != LINK_IGNORE_ALL)
        add_flag_text(flags, ghcrts);
    if (mode != LINK_IGNORE && mode != LINK_IGNORE_ALL)
        add_argument_flags(flags, program_arguments(target, arguments), launcher);
    /* With this flag the compiler turns on the one-line report itself. */
    if (target->binary.compiler && one_of("-Rghc-timing", (const char *const *)arguments))
        strvec_add(flags, "-t");
}

/* Returns the last of the flags that ask for a report, or NULL. */
static const char *last_report_flag(const struct strvec *flags)
{
    const char *last = NULL;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (starts_with(flag, "-s") || starts_with(flag, "-S") || starts_with(flag, "-t"))
            last = flag;
    }
    return last;
}

/* FLAG is the user's -s, -S or -t, which the name of a file may follow. */
static void choose_user_report(struct rts_route *route, const char *flag)
{
    const char *file = flag + strlen("-s");
    if (equal(file, "") || equal(file, "stderr") || equal(file, "/dev/stderr")) {
        route->way_in = ROUTE_USER_STDERR;
    } else {
        route->way_in = ROUTE_USER_FILE;
        route->user_file = xstrdup(file);
    }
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
    const char *cause = target->kind == TARGET_SCRIPT ? "is a script" : "starts other programs";
    return xasprintf("%s %s, and which Haskell program it runs, if any, cannot be told; %s",
                     target->name, cause, cure);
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
    else if (mode == LINK_ALL)
        route->way_in = ROUTE_MACHINE;
    else if (mode == LINK_SOME)
        route->way_in = ROUTE_ARGUMENT;
    else
        route->way_in = ROUTE_ENVIRONMENT;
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
    const char *report_flag = last_report_flag(&flags);
    if (mode == RTS_OFF)
        route->obstacle = xstrdup("--rts off");
    else if (report_flag)
        choose_user_report(route, report_flag);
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
    if (ghcrts && *ghcrts)
        return xasprintf("GHCRTS=%s -s", ghcrts);
    return xstrdup("GHCRTS=-s");
}
