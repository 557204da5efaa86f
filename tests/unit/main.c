/* With no argument, lists the groups of tests. With one, runs that group. */
#include <stdio.h>

#include "ghc-perf/base/span.h"
#include "unit.h"

static struct unit_group *groups;

void unit_register(struct unit_group *group)
{
    group->next = groups;
    groups = group;
}

int main(int argc, char **argv)
{
    for (const struct unit_group *group = groups; group; group = group->next) {
        if (argc < 2)
            puts(group->name);
        else if (equal(argv[1], group->name))
            return group->run();
    }
    return argc >= 2;
}
