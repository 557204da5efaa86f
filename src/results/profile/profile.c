#include "ghc-perf/results/profile/profile.h"

void profile_deinit(struct profile *profile)
{
    free(profile->event);
    frame_table_deinit(&profile->frames);
    tally_deinit(&profile->stacks);
    for (size_t i = 0; i < BREAKDOWNS; i++)
        tally_deinit(&profile->breakdowns[i]);
    for (size_t i = 0; i < profile->lines.count; i++)
        source_line_deinit(&profile->lines.items[i]);
    free(profile->lines.items);
    tally_deinit(&profile->stack_lines);
    *profile = (struct profile){0};
}

uint32_t profile_add_frame(struct profile *profile, const struct frame *frame)
{
    AUTO_FREE char *text = frame_text(frame);
    return frame_table_add(&profile->frames, text, frame);
}

/* A stack's name in the tally is an array of uint32_t: its activity, and then its frames. */
uint32_t profile_add_stack(struct profile *profile, struct stack stack)
{
    size_t count = 1 + stack.depth;
    AUTO_FREE uint32_t *key = xcalloc(count, sizeof *key);
    key[0] = stack.activity;
    memcpy(key + 1, stack.frames, stack.depth * sizeof *key);
    return tally_add(&profile->stacks, (struct span){(const char *)key, count * sizeof *key},
                     stack.weight);
}

struct stack profile_stack(const struct profile *profile, size_t index)
{
    struct span name = interner_span(&profile->stacks.names, (uint32_t)index);
    const uint32_t *key = (const void *)name.data;
    return (struct stack){
        .activity = key[0],
        .frames = key + 1,
        .depth = name.length / sizeof *key - 1,
        .weight = profile->stacks.weights.items[index],
    };
}

uint32_t profile_add_line(struct profile *profile, const char *text, const struct source_line *line,
                          double weight)
{
    uint32_t id = tally_add(&profile->breakdowns[BY_LINE], span_of(text), weight);
    if (id < profile->lines.count)
        return id;
    char *function = xstrdup_or_null(line->function);
    ARRAY_PUSH(profile->lines, (struct source_line){place_copy(line->place), function});
    return id;
}

void profile_add_stack_line(struct profile *profile, struct stack_line part)
{
    uint32_t key[] = {part.stack, part.line};
    tally_add(&profile->stack_lines, (struct span){(const char *)key, sizeof key}, part.weight);
}

struct stack_line profile_stack_line(const struct profile *profile, size_t index)
{
    const uint32_t *key = (const void *)interner_text(&profile->stack_lines.names, (uint32_t)index);
    double weight = profile->stack_lines.weights.items[index];
    return (struct stack_line){.stack = key[0], .line = key[1], .weight = weight};
}

char *source_line_text(const struct source_line *line)
{
    return xasprintf("%s:%u in %s", line->place.file, line->place.line, line->function);
}

void source_line_deinit(struct source_line *line)
{
    place_deinit(&line->place);
    free(TAKE(line->function));
}

double profile_total_weight(const struct profile *profile)
{
    return tally_sum(&profile->stacks);
}

double profile_unlisted_weight(const struct profile *profile)
{
    double sum = 0;
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        if (profile_frame(profile, stack_leaf(stack))->kind == FRAME_UNLISTED)
            sum += stack.weight;
    }
    return sum;
}

void profile_add_quality(struct profile *profile, enum quality quality, double amount)
{
    profile->quality[quality] += amount;
    profile->has_quality[quality] = true;
}

bool profiles_count_the_same(const struct profile *a, const struct profile *b)
{
    return a->unit == b->unit && equal_or_null(a->event, b->event);
}
