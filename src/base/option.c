#include "ghc-perf/base/option.h"

#include <ctype.h>
#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/number.h"
#include "ghc-perf/base/strvec.h"

enum { LARGEST_COUNT = 100000000 };
#define SHORTEST_SECONDS 1e-6
#define LONGEST_SECONDS 1e9

struct error *option_flag(const struct option_spec *spec, const char *value, void *field)
{
    *(bool *)field = true;
    return NULL;
}

struct error *option_text(const struct option_spec *spec, const char *value, void *field)
{
    if (!*value)
        return error_new("%s cannot be empty", spec->metavar);
    *(const char **)field = value;
    return NULL;
}

struct error *option_list(const struct option_spec *spec, const char *value, void *field)
{
    strvec_add(field, value);
    return NULL;
}

static struct error *set_count(const char *value, unsigned least, unsigned *field)
{
    uint64_t count;
    if (!natural_parse(span_of(value), &count) || count < least || count > LARGEST_COUNT)
        return error_new("'%s' is not a whole number from %u to %d", value, least, LARGEST_COUNT);
    *field = (unsigned)count;
    return NULL;
}

struct error *option_count(const struct option_spec *spec, const char *value, void *field)
{
    return set_count(value, 0, field);
}

struct error *option_positive(const struct option_spec *spec, const char *value, void *field)
{
    return set_count(value, 1, field);
}

struct error *option_seconds(const struct option_spec *spec, const char *value, void *field)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"", 1}};
    struct span text = span_of(value);
    size_t unit = 0;
    while (!span_ends(text, units[unit].suffix))
        unit++;
    text.length -= strlen(units[unit].suffix);
    struct number number;
    double seconds = number_parse(text, &number) ? number_value(number) * units[unit].seconds : 0;
    if (seconds < SHORTEST_SECONDS || seconds > LONGEST_SECONDS)
        return error_new("'%s' is not a length of time, such as 10, 0.5, 200ms or 2m", value);
    *(double *)field = seconds;
    return NULL;
}

/* As in reports, the units go in powers of 1000 unless they have an i. */
struct error *option_bytes(const struct option_spec *spec, const char *value, void *field)
{
    static const char prefixes[] = "kmgt";
    struct span digits = {value, strspn(value, "0123456789.")};
    struct span unit = span_of(value + digits.length);
    const char *prefix = unit.length ? strchr(prefixes, tolower((unsigned char)*unit.data)) : NULL;
    double scale = 1;
    if (prefix) {
        unit = span_skip(unit, 1);
        scale = pow(span_eat(&unit, "i") ? 1024 : 1000, (double)(prefix - prefixes + 1));
    }
    struct number number;
    double bytes = number_parse(digits, &number) ? number_value(number) * scale : 0;
    if (bytes < 1 || (unit.length && !span_is_nocase(unit, "b")))
        return error_new("'%s' is not a size, such as 500M, 2G or 1.5GiB", value);
    *(double *)field = bytes;
    return NULL;
}

struct error *option_choice(const struct option_spec *spec, const char *value, void *field)
{
    struct span rest = span_of(spec->metavar);
    struct span choice;
    for (unsigned place = 1; span_split(&rest, "|", &choice); place++) {
        if (span_is(choice, value)) {
            *(unsigned *)field = place;
            return NULL;
        }
    }
    return error_new("'%s' is not one of %s", value, spec->metavar);
}

char *option_metavar(const struct option_spec *spec)
{
    return spec->list_choices ? spec->list_choices() : xstrdup_or_null(spec->metavar);
}

struct error *option_apply(const struct option_spec *spec, const char *value, void *target)
{
    return error_at(spec->set(spec, value, (char *)target + spec->offset), "--%s", spec->name);
}

struct error *option_optional_text(const struct option_spec *spec, const char *value, void *field)
{
    *(const char **)field = or_empty(value);
    return NULL;
}

struct error *option_shell(const struct option_spec *spec, const char *value, void *field)
{
    return option_text(spec, value ? value : "/bin/sh", field);
}

const struct option_spec *option_named(const struct option_spec *table, const char *name)
{
    while (table->name && !equal(table->name, name))
        table++;
    return table->name ? table : NULL;
}
