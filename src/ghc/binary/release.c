#include "ghc-perf/ghc/binary/release.h"

#include <stdlib.h>

enum { FIRST_WITH_INFO_TABLE_MAP = 902 };

unsigned ghc_release_of(const char *version)
{
    if (!version)
        return 0;
    char *rest;
    unsigned long major = strtoul(version, &rest, 10);
    if (*rest != '.')
        return 0;
    unsigned long minor = strtoul(rest + 1, NULL, 10);
    if (major >= 100 || minor >= 100)
        return 0;
    return (unsigned)(100 * major + minor);
}

char *const *ghc_naming_flags(const char *version)
{
    static char *const old_flags[] = {"-g", NULL};
    static char *const flags[] = {"-finfo-table-map", "-fexpose-internal-symbols", NULL};
    return ghc_release_of(version) < FIRST_WITH_INFO_TABLE_MAP ? old_flags : flags;
}
