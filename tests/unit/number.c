#include "ghc-perf/base/number.h"

#include <stdio.h>

#include "ghc-perf/base/compiler.h"
#include "unit.h"

static void reads_back_as_written(void **state)
{
    static const char *const texts[][2] = {
        {"0", "0"},
        {"-0.000", "0"},
        {"+5", "5"},
        {"1.1E+02", "110"},
        {".5", "0.5"},
        {"0.1", "0.1"},
        {"0.30000000000000004", "0.30000000000000004"},
        {"5e-324", "5e-324"},
        {"18446744073709551615", "18446744073709551615"},
        {"18446744073709551616", "1.8446744073709552e+19"},
        {"-9223372036854775808", "-9223372036854775808"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct number number;
        char buffer[NUMBER_TEXT_SIZE];
        assert_true(number_parse(span_of(texts[i][0]), &number));
        assert_string_equal(number_format(number, buffer).data, texts[i][1]);
    }
}

static void short_decimals_are_written_as_printf_does(void **state)
{
    char ours[NUMBER_TEXT_SIZE], theirs[NUMBER_TEXT_SIZE];
    for (uint64_t digits = 1; digits < UINT64_C(1000000000000000); digits += 1 + digits / 999) {
        double value = (double)digits / (digits % 3 ? 1e9 : -1e6);
        snprintf(theirs, sizeof theirs, "%.15g", value);
        assert_string_equal(number_format(number_real(value), ours).data, theirs);
    }
}

static void refuses_all_else(void **state)
{
    static const char *const texts[] = {"",     "-",  ".",  "nan", "inf", "1e999",
                                        "0x10", "1 ", " 1", "1,5", "1e",  "--1"};
    struct number number;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(number_parse(span_of(texts[i]), &number));
}

UNIT_GROUP(number)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_back_as_written),
                                       cmocka_unit_test(short_decimals_are_written_as_printf_does),
                                       cmocka_unit_test(refuses_all_else)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
