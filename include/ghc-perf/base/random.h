/* Randomness for IDs and for the order of runs. It is not fit for secrets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t random_bits(void);
/* Sixteen hexadecimal digits, for the caller to free. */
char *random_id(void);
/* The numbers below COUNT, shuffled, for the caller to free. */
size_t *random_order(size_t count);
