#include "ghc-perf/ghc/binary/binary.h"

#include "unit.h"

static void link_info_is_not_fooled_by_its_strings(void **state)
{
    AUTO(ghc_binary_deinit) struct ghc_binary binary = {0};
    ghc_binary_read_link_info(&binary,
                              span_of("(([\"-L/RtsOptsAll,False\"]),[],Just "
                                      "\"-s\\\"RtsOptsNone,\",RtsOptsIgnoreAll,False,[],[])"));
    assert_int_equal(binary.mode, LINK_IGNORE_ALL);
    assert_string_equal(binary.with_rtsopts, "-s\"RtsOptsNone,");
}

static void a_main_in_c_makes_the_mode_unknown(void **state)
{
    AUTO(ghc_binary_deinit) struct ghc_binary binary = {0};
    ghc_binary_read_link_info(&binary, span_of("(([]),[],Nothing,RtsOptsSafeOnly,True,[],[])"));
    assert_int_equal(binary.mode, LINK_UNKNOWN);
    ghc_binary_read_link_info(&binary, span_of("(([]),[],Just \"cut short"));
    assert_int_equal(binary.mode, LINK_UNKNOWN);
}

static void ghc_10_writes_a_record(void **state)
{
    static const char *const notes[] = {
        "LinkInfo {liPkgLinkOpts = UnitLinkOpts {hsLibs = [\"-lRtsOptsNone\"]}, liRtsOpts = Just "
        "\"-A8m\", liRtsOptsEnabled = RtsOptsAll, liNoHsMain = False, liLdInputs = []}",
        "LinkInfo {liRtsOpts = Nothing, liRtsOptsEnabled = RtsOptsAll, liNoHsMain = True}"};
    AUTO(ghc_binary_deinit) struct ghc_binary binary = {0};
    ghc_binary_read_link_info(&binary, span_of(notes[0]));
    assert_int_equal(binary.mode, LINK_ALL);
    assert_string_equal(binary.with_rtsopts, "-A8m");
    ghc_binary_read_link_info(&binary, span_of(notes[1]));
    assert_int_equal(binary.mode, LINK_UNKNOWN);
}

UNIT_GROUP(binary)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(link_info_is_not_fooled_by_its_strings),
                                       cmocka_unit_test(ghc_10_writes_a_record),
                                       cmocka_unit_test(a_main_in_c_makes_the_mode_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
