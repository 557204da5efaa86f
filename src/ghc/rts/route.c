#include "ghc-perf/ghc/rts/route.h"

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/words.h"
#include "ghc-perf/results/context_key.h"

#define WHITE_SPACE " \t\r\n"

/* Adds the words of TEXT, which may be NULL. A +RTS or -RTS among them is passed over. */
static void add_flag_text(struct strvec *flags, const char *text)
{
    if (!text)
        return;
    text += strspn(text, WHITE_SPACE);
    while (*text) {
        size_t length = strcspn(text, WHITE_SPACE);
        struct span word = {text, length};
        if (!span_is(word, "+RTS") && !span_is(word, "-RTS"))
            strvec_adopt(flags, span_dup(word));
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

void rts_user_flags(struct strvec *flags, const struct target *target,
                    const struct rts_request *request)
{
    char *const *arguments = request->arguments;
    enum link_mode mode = target->binary.mode;
    bool launcher = target->kind != TARGET_HASKELL;
    add_flag_text(flags, target->binary.with_rtsopts);
    if (mode != LINK_ALL)
        add_flag_text(flags, request->flags);
    if (mode != LINK_NONE && mode != LINK_IGNORE_ALL)
        add_flag_text(flags, request->ghcrts);
    if (mode == LINK_ALL)
        add_flag_text(flags, request->flags);
    if (mode != LINK_IGNORE && mode != LINK_IGNORE_ALL)
        add_argument_flags(flags, program_arguments(target, arguments), launcher);
    /* With this flag the compiler turns on the one-line report itself. */
    if (target->binary.compiler && one_of("-Rghc-timing", (const char *const *)arguments))
        strvec_add(flags, "-t");
}

void rts_split_arguments(char *const *words, struct strvec *flags, struct strvec *rest)
{
    bool inside = false;
    for (; *words && !equal(*words, "--") && !equal(*words, "--RTS"); words++) {
        if (equal(*words, "+RTS") || equal(*words, "-RTS"))
            inside = equal(*words, "+RTS");
        else
            strvec_add(inside ? flags : rest, *words);
    }
    strvec_extend(rest, words);
}

const char *rts_report_flag(const struct strvec *flags)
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
        cure = "use --cabal TARGET, or measure \"$(cabal list-bin NAME)\" itself, or end the "
               "command with -- +RTS -s";
    else if (equal(target->name, "stack"))
        cure = "measure \"$(stack exec which NAME)\" itself, or end the command with -- +RTS -s";
    else if (starts_with(target->name, "run"))
        cure = "compile the program with ghc -O and measure the executable";
    const char *cause = target->kind == TARGET_SCRIPT ? "is a script" : "starts other programs";
    return xasprintf("%s %s, and which Haskell program it runs, if any, cannot be told; %s",
                     target->name, cause, cure);
}

static struct error *plan_injection(struct rts_route *route, const struct target *target)
{
    AUTO_FREE struct injection *injection = xcalloc(1, sizeof *injection);
    TRY(injection_plan(injection, target));
    route->injection = TAKE(injection);
    return NULL;
}

/* Chooses for a program that takes no flags at all, unless they are injected. */
static void choose_for_closed(struct rts_route *route, const struct target *target, bool may_inject)
{
    struct error *error = may_inject ? plan_injection(route, target) : NULL;
    if (route->injection)
        route->way_in = ROUTE_MACHINE;
    else if (error)
        route->obstacle = xstrdup(error->message);
    else
        route->obstacle = xasprintf(
            "%s was linked with -rtsopts=%s; link it with -rtsopts, or without that flag, or add "
            "--rts on",
            target->name, link_mode_name(target->binary.mode));
    error_destroy(error);
}

static void choose_for_haskell(struct rts_route *route, const struct target *target,
                               const struct rts_request *request)
{
    enum link_mode mode = target->binary.mode;
    bool may_inject = request->mode == RTS_ON || request->built;
    /* A stripped program may be closed too. If injection is not possible, GHCRTS is still tried. */
    if (mode == LINK_UNKNOWN && may_inject && !route->injection)
        failed(plan_injection(route, target));
    if (route->injection || (mode == LINK_ALL && !target->privileged))
        route->way_in = ROUTE_MACHINE;
    else if (mode == LINK_NONE || mode == LINK_IGNORE_ALL)
        choose_for_closed(route, target, may_inject);
    else if (target->privileged)
        route->obstacle = xasprintf("%s is set-user-ID or set-group-ID, so its runtime refuses "
                                    "flags; measure a copy without that bit",
                                    target->name);
    else if (mode == LINK_SOME)
        route->way_in = ROUTE_ARGUMENT;
    else
        route->way_in = ROUTE_ENVIRONMENT;
}

/* Settles how the flags of --rts-flags reach the program. */
static struct error *plan_added_flags(struct rts_route *route, const struct target *target)
{
    if (target->kind == TARGET_NATIVE)
        return error_new("%s was not built by GHC", target->name);
    if (target->kind != TARGET_HASKELL)
        return error_new("%s is a script or starts other programs, and which Haskell program it "
                         "runs cannot be told; measure that program itself, or use --cabal",
                         target->name);
    if (target->binary.mode == LINK_ALL && !target->set_id)
        return NULL;
    return plan_injection(route, target);
}

struct error *rts_check_takes_flags(const struct target *target)
{
    AUTO(rts_route_deinit) struct rts_route route = {0};
    return plan_added_flags(&route, target);
}

struct error *rts_route_init(struct rts_route *route, const struct target *target,
                             const struct rts_request *request)
{
    enum rts_mode mode = request->mode;
    *route = (struct rts_route){.indirect = target->kind != TARGET_HASKELL};
    add_flag_text(&route->added_flags, request->flags);
    strvec_extend(&route->added_flags, request->own_flags);
    struct error *error = route->added_flags.count ? plan_added_flags(route, target) : NULL;
    if (error) {
        rts_route_deinit(route);
        return error_at(error, "--rts-flags");
    }
    if (target->kind == TARGET_NATIVE && mode != RTS_ON) {
        route->obstacle = xasprintf("%s was not built by GHC", target->name);
        return NULL;
    }
    AUTO_STRVEC(flags);
    rts_user_flags(&flags, target, request);
    route->user_flags = flags.count ? strvec_join(&flags, " ") : NULL;
    route->expected = mode != RTS_OFF;
    const char *users_report_flag = rts_report_flag(&flags);
    strvec_extend(&flags, request->own_flags);
    const char *report_flag = rts_report_flag(&flags);
    route->is_own_file = report_flag != users_report_flag;
    if (mode == RTS_OFF)
        route->obstacle = xstrdup("--rts off");
    else if (report_flag)
        choose_user_report(route, report_flag);
    else if (target->kind == TARGET_HASKELL)
        choose_for_haskell(route, target, request);
    else if (mode == RTS_ON)
        route->way_in = ROUTE_ENVIRONMENT;
    else
        route->obstacle = launcher_obstacle(target);
    return NULL;
}

void rts_route_deinit(struct rts_route *route)
{
    free(route->user_flags);
    strvec_deinit(&route->added_flags);
    free(route->injection);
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
    return route->is_own_file && route->way_in == ROUTE_USER_FILE ? "+RTS -S"
                                                                  : names[route->way_in];
}

struct error *rts_route_pass_flags(struct rts_route *route, const char *file,
                                   struct strvec *arguments)
{
    AUTO_STRVEC(flags);
    strvec_extend(&flags, route->added_flags.items);
    if (route->way_in == ROUTE_MACHINE) {
        strvec_adopt(&flags, xasprintf("-t%s", file));
        strvec_add(&flags, "--machine-readable");
    } else if (route->way_in == ROUTE_ARGUMENT) {
        strvec_add(&flags, "-s");
    }
    if (route->injection)
        return injection_add_flags(route->injection, &flags);
    if (flags.count) {
        strvec_add(arguments, "+RTS");
        strvec_extend(arguments, flags.items);
        strvec_add(arguments, "-RTS");
    }
    return NULL;
}

char *rts_route_environment(const struct rts_route *route, const char *ghcrts)
{
    if (route->way_in != ROUTE_ENVIRONMENT)
        return NULL;
    if (ghcrts && *ghcrts)
        return xasprintf("GHCRTS=%s -s", ghcrts);
    return xstrdup("GHCRTS=-s");
}
