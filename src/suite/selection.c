#include "ghc-perf/suite/selection.h"

#include <fnmatch.h>

#include "ghc-perf/base/number.h"

struct error *option_shard(const struct option_spec *spec, const char *text, void *field)
{
    struct shard *shard = field;
    struct span count = span_of(text);
    struct span number;
    bool has_slash = span_split(&count, "/", &number) && count.data;
    bool is_read =
        has_slash && natural_parse(number, &shard->number) && natural_parse(count, &shard->count);
    if (!is_read || shard->number < 1 || shard->number > shard->count)
        return error_new("'%s' is not K/N, with K from 1 to N", text);
    return NULL;
}

bool shard_holds(struct shard shard, size_t index)
{
    return !shard.count || index % shard.count + 1 == shard.number;
}

static bool is_wanted(const struct selection *selection, const char *name)
{
    for (size_t i = 0; i < selection->only.count; i++) {
        const char *pattern = selection->only.items[i];
        if (equal(pattern, name) || fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return !selection->only.count;
}

static bool wants_build(const struct selection *selection, const struct suite *suite)
{
    return suite->build.name && is_wanted(selection, suite->build.name);
}

struct error *selection_list(const struct selection *selection, const struct suite *suite,
                             struct strvec *names)
{
    size_t wanted = 0;
    for (size_t i = 0; i < suite->benchmarks.count; i++) {
        const char *name = suite->benchmarks.items[i].name;
        if (!is_wanted(selection, name))
            continue;
        if (shard_holds(selection->shard, wanted))
            strvec_add(names, name);
        wanted++;
    }
    /* A glob that matches nothing yet may do so after the build. */
    if (wanted || suite->missing || wants_build(selection, suite))
        return NULL;
    return error_new("--only matches no benchmark; 'ghc-perf suite --list' names them");
}

bool selection_records_build(const struct selection *selection, const struct suite *suite)
{
    return !selection->no_build && selection->shard.number <= 1 && wants_build(selection, suite);
}
