#include "ghc-perf/analysis/leaf_lines.h"

#include <math.h>

/* Weights were rounded when they were stored, so sums may be off by this share. */
#define ROUNDING 1e-5

/* What is known of a function that is the leaf of some stack. */
struct leaf_function {
    size_t stack_count;
    double self_weight;
    struct leaf_line_list lines;
    double weight_on_lines;
};

static void infer_lines(struct leaf_line_list *found, const struct leaf_function *function,
                        double stack_weight)
{
    double without_line = function->self_weight - function->weight_on_lines;
    double tolerance = ROUNDING * function->self_weight;
    /* The lines weigh more than the stacks if rows were deleted. Then nothing is known. */
    if (without_line < -tolerance)
        return;
    if (function->lines.count == 1 && fabs(without_line) <= tolerance)
        ARRAY_PUSH(*found, (struct leaf_line){function->lines.items[0].place, stack_weight});
    else if (function->stack_count == 1)
        for (size_t i = 0; i < function->lines.count; i++)
            ARRAY_PUSH(*found, function->lines.items[i]);
}

void leaf_lines_init(struct leaf_lines *lines, const struct profile *profile)
{
    size_t count = profile_stack_count(profile);
    *lines = (struct leaf_lines){xcalloc(count, sizeof *lines->of_stack), count};
    AUTO(interner_deinit) struct interner names = {0};
    AUTO_FREE struct leaf_function *functions = xcalloc(count, sizeof *functions);
    AUTO_FREE uint32_t *function_of_stack = xcalloc(count, sizeof *function_of_stack);
    for (size_t i = 0; i < count; i++) {
        struct stack stack = profile_stack(profile, i);
        AUTO_FREE char *name = frame_text_without_place(profile_frame(profile, stack_leaf(stack)));
        function_of_stack[i] = interner_add(&names, span_of(name));
        struct leaf_function *function = &functions[function_of_stack[i]];
        function->stack_count++;
        function->self_weight += stack.weight;
    }

    for (size_t i = 0; i < profile->lines.count; i++) {
        const struct source_line *line = &profile->lines.items[i];
        double weight = profile->breakdowns[BY_LINE].weights.items[i];
        uint32_t id =
            line->function ? interner_find(&names, span_of(line->function)) : NOT_INTERNED;
        if (id == NOT_INTERNED || weight <= 0)
            continue;
        ARRAY_PUSH(functions[id].lines, (struct leaf_line){line->place, weight});
        functions[id].weight_on_lines += weight;
    }

    for (size_t i = 0; i < profile_stack_line_count(profile); i++) {
        struct stack_line part = profile_stack_line(profile, i);
        struct leaf_line stated = {profile->lines.items[part.line].place, part.weight};
        ARRAY_PUSH(lines->of_stack[part.stack], stated);
    }
    for (size_t i = 0; i < count; i++) {
        const struct leaf_function *function = &functions[function_of_stack[i]];
        lines->of_stack[i].function_has_lines = function->lines.count > 0;
        if (!profile_stack_line_count(profile))
            infer_lines(&lines->of_stack[i], function, profile_stack(profile, i).weight);
    }
    for (size_t i = 0; i < names.entries.count; i++)
        free(functions[i].lines.items);
}

void leaf_lines_deinit(struct leaf_lines *lines)
{
    for (size_t i = 0; i < lines->stack_count; i++)
        free(lines->of_stack[i].items);
    free(lines->of_stack);
}
