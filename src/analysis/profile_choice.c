#include "ghc-perf/analysis/profile_choice.h"

#include "ghc-perf/results/profile/profile.h"

bool profile_choice_allows(enum profile_choice choice, enum weight_unit unit)
{
    static const enum profile_choice choices[WEIGHT_UNITS] = {
        [WEIGHT_SECONDS] = CHOICE_TIME,
        [WEIGHT_TICKS] = CHOICE_TIME,
        [WEIGHT_BYTES] = CHOICE_ALLOCATION,
        [WEIGHT_WALL] = CHOICE_WALL,
    };
    return choice == CHOICE_NONE || choices[unit] == choice;
}

struct error *profiles_choose(struct results *results, enum profile_choice choice)
{
    if (choice == CHOICE_NONE)
        return NULL;
    bool has_stacks = false;
    size_t kept = 0;
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct label_info *label = sample_label(results, &results->samples.items[i]);
        if (label->role == ROLE_PROFILE &&
            !profile_choice_allows(choice, profile_label_unit(label)))
            continue;
        has_stacks = has_stacks || profile_label_is_stack(label);
        results->samples.items[kept++] = results->samples.items[i];
    }
    results->samples.count = kept;
    if (!has_stacks)
        return error_new("these results hold no profile of the kind that --on asks for");
    return NULL;
}
