#include "ghc-perf/ghc/rts/gc_flags.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/ghc/binary/release.h"

/* From this size of nursery on, the runtime uses -n4m whatever it is told. */
#define ALWAYS_CHUNKED (16 * MIB)
/* From this size on, it balances the load of minor collections too. */
#define ALWAYS_BALANCED (32 * MIB)
#define SMALLEST_CHUNK (64 * KIB)

#define COPYING "--copying-gc"

enum { FIRST_WITH_NONMOVING = 810, FIRST_WITH_LARGER_NURSERY = 902 };

/* Returns the setting that FLAG belongs to, or GC_SETTINGS. -AL, -Fd and -Iw are other flags. */
static enum gc_setting setting_of(const char *flag)
{
    static const char *const prefixes[GC_SETTINGS] = {
        [GC_NURSERY] = "-A",   [GC_FACTOR] = "-F",          [GC_CHUNKS] = "-n",
        [GC_PARALLEL] = "-qg", [GC_LOAD_BALANCING] = "-qb", [GC_THREADS] = "-qn",
        [GC_IDLE] = "-I",
    };
    if (one_of(flag, (const char *const[]){"-c", "-xn", NONMOVING_FLAG, COPYING, NULL}))
        return GC_COLLECTOR;
    for (size_t i = 0; i < GC_SETTINGS; i++)
        if (prefixes[i] && starts_with(flag, prefixes[i]) &&
            !isalpha((unsigned char)flag[strlen(prefixes[i])]))
            return (enum gc_setting)i;
    return GC_SETTINGS;
}

/* Returns the last flag for SETTING, or "". CHOICE may be NULL. */
static const char *in_force(const struct gc_runtime *runtime, const struct gc_choice *choice,
                            enum gc_setting setting)
{
    if (choice && *choice->flags[setting])
        return choice->flags[setting];
    for (size_t i = runtime->flags.count; i-- > 0;)
        if (setting_of(runtime->flags.items[i]) == setting)
            return runtime->flags.items[i];
    return "";
}

/* Returns the runtime's last flag that starts with PREFIX, or "". */
static const char *last_flag(const struct gc_runtime *runtime, const char *prefix)
{
    for (size_t i = runtime->flags.count; i-- > 0;)
        if (starts_with(runtime->flags.items[i], prefix))
            return runtime->flags.items[i];
    return "";
}

/* Reads the value of a flag such as -F1.5 or -A64m, as the runtime does. */
static double value_of(const char *flag, double otherwise)
{
    static const char units[] = "kmg";
    struct span text = span_of(flag + strcspn(flag, "0123456789."));
    const char *unit = text.length ? strchr(units, tolower(text.data[text.length - 1])) : NULL;
    struct number number;
    if (!number_parse(span_head(text, strspn(text.data, "0123456789.")), &number))
        return otherwise;
    return number_value(number) * (unit ? pow(KIB, (double)(unit - units + 1)) : 1);
}

static char *size_flag(const char *prefix, double bytes)
{
    if (fmod(bytes, MIB) == 0)
        return xasprintf("%s%.0fm", prefix, bytes / MIB);
    return xasprintf("%s%.0fk", prefix, bytes / KIB);
}

/* Each line of the answer to --info has a pair ("KEY", "VALUE"), in which nothing is escaped. */
static char *info_value(struct span info, const char *key)
{
    AUTO_FREE char *opening = xasprintf("(\"%s\", \"", key);
    struct span before;
    struct span value;
    if (!span_split(&info, opening, &before) || !span_split(&info, "\")\n", &value))
        return NULL;
    return span_dup(value);
}

/* Injection adds --info to the built-in flags, so the runtime lists it among them. */
static void add_flags(struct strvec *flags, const char *text)
{
    static const char *const skipped[] = {RTS_INFO_FLAG, "+RTS", "-RTS", NULL};
    AUTO_FREE char *copy = xstrdup(or_empty(text));
    char *rest = copy;
    const char *word;
    while ((word = strsep(&rest, " \t\r\n")))
        if (*word && !one_of(word, skipped))
            strvec_add(flags, word);
}

static unsigned capabilities_by_flags(const struct gc_runtime *runtime)
{
    double processors = (double)sysconf(_SC_NPROCESSORS_ONLN);
    if (*last_flag(runtime, "-N"))
        return (unsigned)value_of(last_flag(runtime, "-N"), processors);
    return (unsigned)fmin(value_of(last_flag(runtime, "-maxN"), 1), processors);
}

void gc_runtime_init(struct gc_runtime *runtime, const struct ghc_binary *binary, struct span info,
                     const char *given)
{
    AUTO_FREE char *version = info_value(info, "GHC version");
    AUTO_FREE char *way = info_value(info, "RTS way");
    AUTO_FREE char *built_in = info_value(info, "Flag -with-rtsopts");
    *runtime = (struct gc_runtime){.release = ghc_release_of(version ? version : binary->version),
                                   .threaded = ghc_way_has(way ? way : binary->way, "thr"),
                                   .knows_built_in = built_in || binary->mode != LINK_UNKNOWN};
    add_flags(&runtime->flags, built_in ? built_in : binary->with_rtsopts);
    runtime->built_in_count = runtime->flags.count;
    add_flags(&runtime->flags, given);
    runtime->capabilities = capabilities_by_flags(runtime);
}

void gc_runtime_deinit(struct gc_runtime *runtime)
{
    strvec_deinit(&runtime->flags);
}

double gc_nursery_bytes(const struct gc_runtime *runtime, const struct gc_choice *choice)
{
    double by_default = runtime->release >= FIRST_WITH_LARGER_NURSERY ? 4 * MIB : MIB;
    return value_of(in_force(runtime, choice, GC_NURSERY), by_default);
}

double gc_factor(const struct gc_runtime *runtime, const struct gc_choice *choice)
{
    return value_of(in_force(runtime, choice, GC_FACTOR), 2);
}

bool gc_is_nonmoving(const struct gc_runtime *runtime, const struct gc_choice *choice)
{
    const char *flag = in_force(runtime, choice, GC_COLLECTOR);
    return equal(flag, NONMOVING_FLAG) || equal(flag, "-xn");
}

static bool collects_in_parallel(const struct gc_runtime *runtime, const struct gc_choice *choice)
{
    return runtime->threaded && runtime->capabilities > 1 &&
           !equal(in_force(runtime, choice, GC_PARALLEL), "-qg");
}

/* Returns the flag that says what the runtime does about SETTING if CHOICE adds none; or "". */
static const char *without_choice(const struct gc_runtime *runtime, const struct gc_choice *choice,
                                  enum gc_setting setting)
{
    static const char *const defaults[GC_SETTINGS] = {
        [GC_FACTOR] = "-F2", [GC_COLLECTOR] = COPYING, [GC_PARALLEL] = "-qg0", [GC_IDLE] = "-I0.3"};
    const char *flag = in_force(runtime, NULL, setting);
    if (*flag)
        return equal(flag, "-xn") ? NONMOVING_FLAG : flag;
    if (setting == GC_LOAD_BALANCING)
        return gc_nursery_bytes(runtime, choice) >= ALWAYS_BALANCED ? "-qb0" : "-qb1";
    return or_empty(defaults[setting]);
}

struct gc_choice gc_choose(const struct gc_runtime *runtime, struct gc_choice choice,
                           enum gc_setting setting, const char *flag)
{
    snprintf(choice.flags[setting], GC_FLAG_SIZE, "%s", flag);
    double nursery = gc_nursery_bytes(runtime, &choice);
    if (nursery == gc_nursery_bytes(runtime, NULL))
        *choice.flags[GC_NURSERY] = '\0';
    if (nursery >= ALWAYS_CHUNKED || value_of(choice.flags[GC_CHUNKS], 0) >= nursery)
        *choice.flags[GC_CHUNKS] = '\0';
    if (!collects_in_parallel(runtime, &choice)) {
        *choice.flags[GC_LOAD_BALANCING] = '\0';
        *choice.flags[GC_THREADS] = '\0';
    }
    for (size_t i = 0; i < GC_SETTINGS; i++)
        if (equal(choice.flags[i], without_choice(runtime, &choice, (enum gc_setting)i)))
            *choice.flags[i] = '\0';
    return choice;
}

struct gc_choice gc_choose_nursery(const struct gc_runtime *runtime, struct gc_choice choice,
                                   double bytes)
{
    AUTO_FREE char *flag = size_flag("-A", bytes);
    return gc_choose(runtime, choice, GC_NURSERY, flag);
}

/*
 * No flag undoes -c, and the runtime refuses it beside the non-moving collector. Both need an old
 * generation, and the non-moving one does not go with -w or with a heap profile.
 */
static void list_collectors(const struct gc_runtime *runtime, struct strvec *flags)
{
    if (strvec_contains(&runtime->flags, "-c") || equal(last_flag(runtime, "-G"), "-G1"))
        return;
    if (gc_is_nonmoving(runtime, NULL)) {
        strvec_extend(flags, (char *[]){COPYING, COPYING " -c", NULL});
        return;
    }
    strvec_add(flags, "-c");
    if (runtime->release >= FIRST_WITH_NONMOVING && !strvec_contains(&runtime->flags, "-w") &&
        !*last_flag(runtime, "-h"))
        strvec_add(flags, NONMOVING_FLAG);
}

/* Chunks let a busy capability use the nursery of an idle one, so there must be several. */
static void list_chunks(const struct gc_runtime *runtime, double nursery, struct strvec *flags)
{
    double chunk = exp2(floor(log2(nursery / 8)));
    if (runtime->capabilities > 1 && nursery < ALWAYS_CHUNKED && chunk >= SMALLEST_CHUNK)
        strvec_adopt(flags, size_flag("-n", chunk));
}

void gc_list_flags(const struct gc_runtime *runtime, const struct gc_choice *choice,
                   enum gc_setting setting, struct strvec *flags)
{
    bool is_parallel = collects_in_parallel(runtime, choice);
    if (setting == GC_FACTOR)
        strvec_extend(flags, (char *[]){"-F4", "-F8", "-F2", "-F1.5", "-F1.2", NULL});
    else if (setting == GC_COLLECTOR)
        list_collectors(runtime, flags);
    else if (setting == GC_CHUNKS)
        list_chunks(runtime, gc_nursery_bytes(runtime, choice), flags);
    else if (setting == GC_PARALLEL && runtime->threaded && runtime->capabilities > 1)
        strvec_extend(flags, (char *[]){"-qg", "-qg1", "-qg0", NULL});
    else if (setting == GC_LOAD_BALANCING && is_parallel)
        strvec_extend(flags, (char *[]){"-qb", "-qb0", "-qb1", NULL});
    else if (setting == GC_IDLE && runtime->threaded)
        strvec_extend(flags, (char *[]){"-I0", "-I0.3", NULL});
    else if (setting == GC_THREADS && is_parallel)
        for (unsigned part = 2; part <= 4 && runtime->capabilities / part > 1; part *= 2)
            strvec_adopt(flags, xasprintf("-qn%u", runtime->capabilities / part));
}

void gc_choice_list(const struct gc_choice *choice, struct strvec *flags)
{
    for (size_t i = 0; i < GC_SETTINGS; i++)
        add_flags(flags, choice->flags[i]);
}

static bool asks_for_a_report(const char *flag)
{
    return starts_with(flag, "-s") || starts_with(flag, "-S") || starts_with(flag, "-t") ||
           equal(flag, "--machine-readable");
}

char *gc_with_rtsopts(const struct gc_runtime *runtime, const struct gc_choice *choice)
{
    AUTO_STRVEC(flags);
    for (size_t i = 0; i < runtime->flags.count; i++) {
        enum gc_setting setting = setting_of(runtime->flags.items[i]);
        bool is_replaced = setting != GC_SETTINGS && *choice->flags[setting];
        bool is_for_this_run =
            i >= runtime->built_in_count && asks_for_a_report(runtime->flags.items[i]);
        if (!is_replaced && !is_for_this_run)
            strvec_add(&flags, runtime->flags.items[i]);
    }
    gc_choice_list(choice, &flags);
    AUTO_FREE char *joined = strvec_join(&flags, " ");
    return xasprintf("-with-rtsopts=%s", joined);
}
