/*
 * Keeps the times of unlike machines apart, where many machines measure one history.
 *
 * An environment's times are all of one model of CPU: that of the results which it already has, or
 * else that of the first to arrive. Results from another model are stored whole in an environment
 * that is named after that model, and only their steady figures go in the one that was asked for.
 */
#pragma once

#include "ghc-perf/history/measuring/measurer.h"

struct machine_rule {
    const struct measurer *measurer;
    char *cpu;              /* The environment's model, or NULL while it has none. */
    struct interner others; /* The other models that we have told of. */
};

/* Looks for the environment's model among COMMITS, and then in the history of HEAD. */
void machine_rule_init(struct machine_rule *rule, const struct measurer *measurer,
                       const struct commits *commits);
void machine_rule_deinit(struct machine_rule *rule);
/* Does what records_add does, in the measurer's scope and by this rule. */
MUST_USE struct error *machine_rule_store(struct machine_rule *rule, const char *id,
                                          const struct side *side, const char *broken);
