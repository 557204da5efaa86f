#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Each runs one file's tests, and returns the number that failed. */
int test_number(void);
int test_words(void);
int test_wrapper(void);
int test_binary(void);
int test_verdicts(void);
int test_zcode(void);
int test_report_filter(void);
int test_change_points(void);
