#include "ghc-perf/ghc/binary/wrapper.h"

#include "ghc-perf/base/memory.h"
#include "unit.h"

static const struct process_env no_variables;

static void follows_plain_wrappers(void **state)
{
    static const char *const scripts[] = {
        "#!/bin/sh\nd=\"/a b\"\nx=\"$d/old\"\nx=\"${d}/ghc\"\n\nexec \"$x\" -B\"$d\" ${1+\"$@\"}\n",
        "#! /store/bin/bash -e\n# note\nexport LIB='$x'\nexec -a \"$0\" '/a b/ghc' \"$@\" \n",
        "#!/usr/bin/env bash\nset -e\nexec \"/a b/ghc\" --interactive \"$@\"",
        "\"/a b/ghc\" \"-no-global-package-db\" \"$@\"",
    };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        AUTO_FREE char *target = wrapper_target(span_of(scripts[i]), &no_variables);
        assert_non_null(target);
        assert_string_equal(target, "/a b/ghc");
    }
}

static void trusts_nothing_else(void **state)
{
    static const char *const bodies[] = {
        "exec /p",
        "exec /p -- \"$@\"",
        "exec /p +RTS \"$@\"",
        "/p \"$@\"",
        "cd /; exec ./p \"$@\"",
        "echo \"$1\"\nexec /p \"$@\"",
        "x=$(which p)\nexec $x \"$@\"",
        "x=$1\nexec /p \"$@\"",
        "export GHCRTS=-s\nexec /p \"$@\"",
        "exec /p 2>log \"$@\"",
        "x=1 other\nexec /p \"$@\"",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        AUTO_FREE char *script = xasprintf("#!/bin/sh\n%s\n", bodies[i]);
        assert_null(wrapper_target(span_of(script), &no_variables));
    }
    assert_null(wrapper_target(span_of("/p \"$@\"\n/q \"$@\"\n"), &no_variables));
    assert_null(wrapper_target(span_of("#!/usr/bin/perl\nexec /p \"$@\"\n"), &no_variables));
}

UNIT_GROUP(wrapper)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_plain_wrappers),
                                       cmocka_unit_test(trusts_nothing_else)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
