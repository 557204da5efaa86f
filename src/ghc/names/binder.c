#include "ghc-perf/ghc/names/binder.h"

#include <ctype.h>

#include "ghc-perf/base/compiler.h"

struct span binder_without_prefixes(struct span binder)
{
    struct span rest = binder;
    while ((span_eat(&rest, "$w") || span_eat(&rest, "$s")) && rest.length)
        binder = rest;
    return binder;
}

struct span binder_in_source(struct span binder)
{
    binder = binder_without_prefixes(binder);
    const char *method = span_starts(binder, "$f") ? span_find(binder, "_$") : NULL;
    struct span rest = method ? span_between(method + 1, span_end(binder)) : binder;
    rest = binder_without_prefixes(rest);
    return span_eat(&rest, "$c") && rest.length ? rest : binder;
}

bool binder_is_specialisation(struct span binder)
{
    struct span prefixes = span_between(binder.data, binder_without_prefixes(binder).data);
    return span_find(prefixes, "$s") != NULL;
}

bool binder_is_method(struct span binder)
{
    return !span_equal(binder_in_source(binder), binder_without_prefixes(binder));
}

bool binder_has_loop_name(struct span binder)
{
    bool is_numbered = binder.length && isdigit((unsigned char)binder.data[binder.length - 1]);
    return is_numbered || span_is(binder, "go") || span_ends(binder, "_go");
}

bool binder_may_be_generated(struct span binder)
{
    return span_find(binder, "$") || binder_has_loop_name(binder) || binder_is_invented(binder);
}

bool binder_is_invented(struct span binder)
{
    static const char *const stems[] = {"lvl", "sat",  "ds", "eta", "wild",
                                        "ipv", "fail", "$j", "$d"};
    binder = binder_without_prefixes(binder);
    while (binder.length && isdigit((unsigned char)binder.data[binder.length - 1]))
        binder.length--;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (span_is(binder, stems[i]))
            return true;
    return false;
}
