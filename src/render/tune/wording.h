/* What the reports of `tune rts` and `tune ghc` have in common. */
#pragma once

#include <stdbool.h>

/* The end of a headline that announces a gain, which is empty if the gain costs neither. */
static inline const char *but_costs(bool time, bool memory)
{
    if (time)
        return memory ? ", but costs time and memory" : ", but costs time";
    return memory ? ", but costs memory" : "";
}
