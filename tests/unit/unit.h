#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

struct unit_group {
    const char *name;
    int (*run)(void); /* Returns the number of tests that failed. */
    struct unit_group *next;
};

void unit_register(struct unit_group *group);

/* Opens the function that runs one file's tests, and makes it known to main(). */
#define UNIT_GROUP(group_name)                                                                     \
    static int run_##group_name(void);                                                             \
    __attribute__((constructor)) static void register_##group_name(void)                           \
    {                                                                                              \
        static struct unit_group group = {.name = #group_name, .run = run_##group_name};           \
        unit_register(&group);                                                                     \
    }                                                                                              \
    static int run_##group_name(void)
