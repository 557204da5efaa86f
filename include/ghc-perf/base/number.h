/*
 * Numbers as results store them: exact 64-bit integers, or finite doubles. They are read and
 * written in the same way in every locale.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/span.h"

#define KIB 1024.0
#define MIB (1024 * KIB)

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

enum {
    NUMBER_TEXT_SIZE = 32,      /* Room for the text of any number, and a NUL. */
    LONGEST_QUOTED_NUMBER = 40, /* A message quotes this many bytes of what is not a number. */
};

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
/* Reads a range such as "3-5". A single number, "3", is the range from 3 to 3. */
bool range_parse(struct span text, uint64_t *first, uint64_t *last);
/* Writes the shortest text that reads back as the same number into BUFFER, and returns it. */
struct span number_format(struct number number, char buffer[NUMBER_TEXT_SIZE]);
