/* Numbers as they are stored: exact 64-bit integers or finite doubles, in no locale. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/span.h"

enum number_kind { NUMBER_NATURAL, NUMBER_NEGATIVE, NUMBER_REAL };

union number_bits {
    uint64_t natural;
    int64_t negative;
    double real;
};

struct number {
    enum number_kind kind;
    union number_bits as;
};

enum { NUMBER_TEXT_SIZE = 32 };

static inline struct number number_natural(uint64_t value)
{
    return (struct number){NUMBER_NATURAL, {.natural = value}};
}

/* A whole value that a double holds exactly becomes an integer. */
struct number number_real(double value);
double number_value(struct number number);

/* Reads all of TEXT as a decimal number. NaN, infinity and hexadecimal are refused. */
bool number_parse(struct span text, struct number *number);
/* Reads all of TEXT as digits alone. */
bool natural_parse(struct span text, uint64_t *value);
/* Reads "3-5", or "3" as 3-3. */
bool range_parse(struct span text, uint64_t *first, uint64_t *last);
/* The shortest text that reads back the same. The result points into BUFFER. */
struct span number_format(struct number number, char buffer[NUMBER_TEXT_SIZE]);
