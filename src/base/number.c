#include "ghc-perf/base/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_EXACT_DOUBLE 9007199254740992.0

struct number number_real(double value)
{
    if (fabs(value) > LARGEST_EXACT_DOUBLE || value != trunc(value))
        return (struct number){NUMBER_REAL, {.real = value}};
    if (value >= 0)
        return number_natural((uint64_t)value);
    return (struct number){NUMBER_NEGATIVE, {.negative = (int64_t)value}};
}

double number_value(struct number number)
{
    if (number.kind == NUMBER_NATURAL)
        return (double)number.as.natural;
    return number.kind == NUMBER_NEGATIVE ? (double)number.as.negative : number.as.real;
}

bool natural_parse(struct span text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned char)text.data[i] - (unsigned)'0';
        if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (text.length)
        *value = sum;
    return text.length > 0;
}

bool range_parse(struct span text, uint64_t *first, uint64_t *last)
{
    struct span start = text;
    span_split(&text, "-", &start);
    return natural_parse(start, first) && natural_parse(text.data ? text : start, last) &&
           *first <= *last;
}

static bool parse_real(struct span text, struct number *number)
{
    char copy[400];
    if (!text.length || text.length >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    if (strspn(copy, "0123456789.eE+-") != text.length)
        return false;
    char *end;
    double value = strtod(copy, &end);
    if (*end || !isfinite(value))
        return false;
    *number = number_real(value);
    return true;
}

bool number_parse(struct span text, struct number *number)
{
    bool negative = text.length && text.data[0] == '-';
    bool has_sign = negative || (text.length && text.data[0] == '+');
    uint64_t size;
    if (!natural_parse(span_skip(text, has_sign), &size))
        return parse_real(text, number);
    if (!negative || size == 0)
        *number = number_natural(size);
    else if (size - 1 <= INT64_MAX)
        *number = (struct number){NUMBER_NEGATIVE, {.negative = -(int64_t)(size - 1) - 1}};
    else
        return parse_real(text, number);
    return true;
}

static int format_real(double value, char buffer[NUMBER_TEXT_SIZE])
{
    /* Fifteen digits lose their trailing zeroes, so they cover every shorter normal number. */
    for (int digits = fabs(value) < DBL_MIN ? 1 : DBL_DIG;; digits++) {
        int length = snprintf(buffer, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(buffer, NULL) == value)
            return length;
    }
}

/* SIZE has PLACES decimals. Most figures take this way, which is many times faster than printf. */
static size_t format_fixed(bool negative, uint64_t size, unsigned places,
                           char buffer[NUMBER_TEXT_SIZE])
{
    char reversed[NUMBER_TEXT_SIZE];
    size_t length = 0;
    for (; places && size % 10 == 0; places--)
        size /= 10;
    for (unsigned place = 0; size || place <= places; place++, size /= 10) {
        if (place && place == places)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + size % 10);
    }
    if (negative)
        reversed[length++] = '-';
    for (size_t i = 0; i < length; i++)
        buffer[i] = reversed[length - 1 - i];
    buffer[length] = '\0';
    return length;
}

struct span number_format(struct number number, char buffer[NUMBER_TEXT_SIZE])
{
    if (number.kind == NUMBER_NATURAL)
        return (struct span){buffer, format_fixed(false, number.as.natural, 0, buffer)};
    if (number.kind == NUMBER_NEGATIVE)
        return (struct span){buffer, format_fixed(true, -(uint64_t)number.as.negative, 0, buffer)};
    double size = fabs(number.as.real);
    double billionths = round(size * 1e9);
    return (struct span){buffer,
                         size >= 1e-4 && size < 1e6 && billionths / 1e9 == size
                             ? format_fixed(number.as.real < 0, (uint64_t)billionths, 9, buffer)
                             : (size_t)format_real(number.as.real, buffer)};
}
