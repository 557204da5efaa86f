#include "ghc-perf/base/words.h"

#include "ghc-perf/base/memory.h"
#include "unit.h"

static void splits_as_a_shell_does(void **state)
{
    AUTO_STRVEC(words);
    char special;
    assert_null(words_split("  a 'b c'\"d\\\"\\e\" '' f\\ g '$x' *", &words, &special));
    AUTO_FREE char *joined = strvec_join(&words, "|");
    assert_string_equal(joined, "a|b cd\"\\e||f g|$x|*");
    assert_int_equal(special, '*');
}

static void quoting_survives_splitting(void **state)
{
    char *original[] = {"", "plain", "it's", "a\nb", "\\", "$(x) \"y\"", NULL};
    AUTO_FREE char *line = words_quote(original);
    AUTO_STRVEC(words);
    char special;
    assert_null(words_split(line, &words, &special));
    assert_int_equal(words.count, COUNT_OF(original) - 1);
    for (size_t i = 0; i < words.count; i++)
        assert_string_equal(words.items[i], original[i]);
    assert_int_equal(special, 0);
}

UNIT_GROUP(words)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(splits_as_a_shell_does),
                                       cmocka_unit_test(quoting_survives_splitting)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
