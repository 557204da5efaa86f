#include "ghc-perf/ghc/binary/zcode.h"

#include "ghc-perf/base/memory.h"
#include "unit.h"

static void reads_symbols(void **state)
{
    static const char *const cases[][2] = {
        {"containerszm0zi6_DataziMapziInternal_zdwinsert_info",
         "containers-0.6 Data.Map.Internal $winsert"},
        {"Main_gozq_info", "main Main go'"},
        {"_Main_zdwgo_r2Xy_entry", "main Main $wgo"},
        {"_shopzm1_ShopziA_sat_s4aO_entry", "shop-1 Shop.A sat"},
        {"Main_go_r2Xy_info", "main Main go"},
        {"QuickCheckzm2_TestziQ_zlzdzg_info", "QuickCheck-2 Test.Q <$>"},
        {"ghczmprim_GHCziTuple_Z3T_con_info", "ghc-prim GHC.Tuple (,,)"},
        {"base_GHCziBase_Z2Hzzz3bbUZMZN_slow", "base GHC.Base (#,#)z\xce\xbb[]"},
        {"Main_brokenz_info", "main Main brokenz"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(haskell_name_deinit) struct haskell_name name;
        assert_true(haskell_name_init(&name, cases[i][0]));
        AUTO_FREE char *text = xasprintf("%s %s %s", name.package, name.module, name.name);
        assert_string_equal(text, cases[i][1]);
    }
}

static void leaves_other_symbols(void **state)
{
    static const char *const symbols[] = {"stg_BLACKHOLE_info", "get_new_entry", "_info",
                                          "Main__info",         "evacuate",      "s2Xy_info"};
    struct haskell_name name;
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        assert_false(haskell_name_init(&name, symbols[i]));
}

UNIT_GROUP(zcode)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_symbols),
                                       cmocka_unit_test(leaves_other_symbols)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
