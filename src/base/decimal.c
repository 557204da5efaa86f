#include "ghc-perf/base/decimal.h"

#include <ctype.h>

enum { DIGITS_IN_GROUP = 3, LONGEST_FORMATTED_NUMBER = 64 };

/* Whether TEXT is digits in groups of three, such as 1,234,567, perhaps with a fraction. */
static bool is_grouped(struct span text, char group, char decimal)
{
    span_eat(&text, "-");
    size_t digits = 0;
    size_t groups = 0;
    for (size_t i = 0; i < text.length && text.data[i] != decimal; i++) {
        if (isdigit((unsigned char)text.data[i])) {
            digits++;
            continue;
        }
        bool is_short_first_group = !groups && digits >= 1 && digits < DIGITS_IN_GROUP;
        if (text.data[i] != group || (digits != DIGITS_IN_GROUP && !is_short_first_group))
            return false;
        groups++;
        digits = 0;
    }
    return groups && digits == DIGITS_IN_GROUP && text.data[0] != '0';
}

/* Reads TEXT with this decimal MARK. The other mark may group the digits before it. */
static bool parse_with(struct span text, enum decimal_mark mark, struct number *number)
{
    char decimal = mark == DECIMAL_COMMA ? ',' : '.';
    char group = mark == DECIMAL_COMMA ? '.' : ',';
    bool grouped = is_grouped(text, group, decimal);
    char plain[LONGEST_FORMATTED_NUMBER];
    size_t length = 0;
    if (text.length > sizeof plain)
        return mark == DECIMAL_POINT && number_parse(text, number);
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        grouped = grouped && byte != decimal;
        if (byte == group && !grouped)
            return false;
        if (byte != group)
            plain[length++] = (char)(byte == decimal ? '.' : byte);
    }
    return number_parse((struct span){plain, length}, number);
}

static bool has_comma(struct span text)
{
    return text.length && memchr(text.data, ',', text.length);
}

bool decimal_needs_mark(struct span text)
{
    return has_comma(text) || is_grouped(text, '.', ',');
}

enum decimal_mark decimal_mark_shown_by(struct span text)
{
    struct number number;
    bool with_point = parse_with(text, DECIMAL_POINT, &number);
    bool with_comma = parse_with(text, DECIMAL_COMMA, &number);
    if (with_point == with_comma)
        return DECIMAL_UNKNOWN;
    return with_point ? DECIMAL_POINT : DECIMAL_COMMA;
}

struct error *decimal_parse(struct span text, bool comma_is_likely, enum decimal_mark *mark,
                            struct number *number)
{
    if (*mark == DECIMAL_UNKNOWN && decimal_needs_mark(text)) {
        if (!has_comma(text) && !comma_is_likely)
            *mark = DECIMAL_POINT;
        else if (parse_with(text, DECIMAL_POINT, number))
            return error_new("'%.*s' could be a fraction or thousands; write numbers with a "
                             "decimal point and no grouping",
                             SPAN_ARG(text));
    }
    bool is_plain = *mark != DECIMAL_COMMA && !has_comma(text);
    if (is_plain ? number_parse(text, number) : parse_with(text, *mark, number))
        return NULL;
    const char *expected = *mark == DECIMAL_COMMA ? " with a decimal comma, like the others" : "";
    return error_new("'%.*s' is not a finite number%s; correct or remove this line",
                     SPAN_ARG(span_head(text, LONGEST_QUOTED_NUMBER)), expected);
}
