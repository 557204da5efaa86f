/* Randomness for names and for the order of runs; not for secrets. */
#pragma once

#include <stdint.h>

uint64_t random_bits(void);
/* Sixteen hexadecimal digits, for the caller to free. */
char *random_id(void);
