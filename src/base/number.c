#include "ghc-perf/base/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_EXACT_DOUBLE 0x1p53
#define BILLION 1000000000U

enum { LONGEST_REAL_TEXT = 400 }; /* The largest double has 309 digits before its point. */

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
    struct span end = text.data ? text : start;
    return natural_parse(start, first) && natural_parse(end, last) && *first <= *last;
}

static bool parse_real(struct span text, struct number *number)
{
    char copy[LONGEST_REAL_TEXT];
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
    if (!natural_parse(has_sign ? span_skip(text, 1) : text, &size))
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
    /* %g drops trailing zeroes, so 15 digits cover every shorter text, except of a subnormal. */
    for (int digits = fabs(value) < DBL_MIN ? 1 : DBL_DIG;; digits++) {
        int length = snprintf(buffer, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(buffer, NULL) == value)
            return length;
    }
}

/*
 * Most reals are times, and so a whole number of billionths. This writes such a VALUE as
 * format_real would, but as two integers, which printf does several times faster. It returns 0 for
 * any other.
 */
static int format_billionths(double value, char buffer[NUMBER_TEXT_SIZE])
{
    double size = fabs(value);
    double rounded = round(size * BILLION);
    /* A smaller number is written with an exponent, and a larger one has more than 15 digits. */
    if (size < 1e-4 || size >= 1e6 || rounded / BILLION != size)
        return 0;
    uint64_t billionths = (uint64_t)rounded;
    int length = snprintf(buffer, NUMBER_TEXT_SIZE, "%s%" PRIu64 ".%09" PRIu64,
                          value < 0 ? "-" : "", billionths / BILLION, billionths % BILLION);
    while (buffer[length - 1] == '0')
        length--;
    if (buffer[length - 1] == '.')
        length--;
    buffer[length] = '\0';
    return length;
}

struct span number_format(struct number number, char buffer[NUMBER_TEXT_SIZE])
{
    int length;
    if (number.kind == NUMBER_NATURAL) {
        length = snprintf(buffer, NUMBER_TEXT_SIZE, "%" PRIu64, number.as.natural);
    } else if (number.kind == NUMBER_NEGATIVE) {
        length = snprintf(buffer, NUMBER_TEXT_SIZE, "%" PRId64, number.as.negative);
    } else {
        length = format_billionths(number.as.real, buffer);
        if (!length)
            length = format_real(number.as.real, buffer);
    }
    return (struct span){buffer, (size_t)length};
}
