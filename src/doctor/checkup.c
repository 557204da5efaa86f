#include "ghc-perf/doctor/checkup.h"

void checkup_add(struct checkup *checkup, const char *name, enum check_state state,
                 const char *cure, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *observation = xvasprintf(format, args);
    va_end(args);
    struct checkup_item item = {
        .name = name,
        .state = state,
        .observation = observation,
        .cure = xstrdup_or_null(cure),
    };
    ARRAY_PUSH(*checkup, item);
}

void checkup_deinit(struct checkup *checkup)
{
    for (size_t i = 0; i < checkup->count; i++) {
        free(checkup->items[i].observation);
        free(checkup->items[i].cure);
    }
    free(checkup->items);
    *checkup = (struct checkup){0};
}
