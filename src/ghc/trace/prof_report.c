/* Turns the cost-centre stacks of a .prof file into profiles. */
#include "ghc/trace/prof_report.h"

#include <limits.h>
#include <math.h>

#include "ghc-perf/base/number.h"

void prof_report_deinit(struct prof_report *report)
{
    strvec_deinit(&report->command);
    strvec_deinit(&report->rts_flags);
    frame_table_deinit(&report->centres);
    free(report->stacks.items);
    *report = (struct prof_report){0};
}

void prof_report_add_rts_flag(struct prof_report *report, struct span flag)
{
    if (!span_starts(flag, "-p") && !span_starts(flag, "-P"))
        strvec_adopt(&report->rts_flags, span_dup(flag));
}

/* A source span is FILE:LINE:COLUMNS, or FILE:(LINE,COLUMN)-(LINE,COLUMN). */
static struct place place_of(struct span source)
{
    const char *colon = memrchr(source.data, ':', source.length);
    if (colon && !span_ends(source, ")"))
        colon = memrchr(source.data, ':', (size_t)(colon - source.data));
    if (!colon)
        return (struct place){0};
    struct span rest = span_between(colon + 1, span_end(source));
    struct span digits;
    uint64_t line;
    const char *separator = span_eat(&rest, "(") ? "," : ":";
    span_split(&rest, separator, &digits);
    const char *name = colon;
    while (name > source.data && name[-1] != '/' && name[-1] != '\\')
        name--;
    if (name == colon || !natural_parse(digits, &line) || !line || line > INT_MAX)
        return (struct place){0};
    return (struct place){span_dup(span_between(name, colon)), (unsigned)line};
}

/* The cost centres that the runtime defines for itself, and that +RTS -p and -P leave out. */
static bool is_of_runtime(struct centre_name name)
{
    static const struct {
        const char *label, *module;
    } centres[] = {{"GC", "GC"},          {"IDLE", "IDLE"},     {"SYSTEM", "SYSTEM"},
                   {"DONT_CARE", "MAIN"}, {"PINNED", "SYSTEM"}, {"OVERHEAD_of", "PROFILING"}};
    for (size_t i = 0; i < COUNT_OF(centres); i++)
        if (span_is(name.label, centres[i].label) && span_is(name.module, centres[i].module))
            return true;
    return false;
}

uint32_t prof_report_add_centre(struct prof_report *report, struct centre_name name)
{
    AUTO(frame_deinit)
    struct frame frame = {.kind = FRAME_HASKELL, .name = span_dup(name.label), .shows_place = true};
    if (is_of_runtime(name))
        frame.kind = FRAME_RUNTIME;
    else if (!span_is(name.module, "MAIN"))
        frame.module = span_dup(name.module);
    if (name.source.length)
        frame.place = place_of(name.source);
    AUTO_FREE char *text = frame_text(&frame);
    return frame_table_add(&report->centres, text, &frame);
}

double prof_report_runtime_cost(const struct prof_report *report, enum centre_cost cost)
{
    double sum = 0;
    for (size_t i = 0; i < report->stacks.count; i++)
        if (report->centres.items[report->stacks.items[i].centre].kind == FRAME_RUNTIME)
            sum += report->stacks.items[i].own[cost];
    return sum;
}

/* How one cost is shared out within a stack. */
struct share {
    double claimed; /* The sum of its own cost and its children's, as the file has them. */
    double scale;   /* What those are multiplied by, so that they fit into its own allotment. */
};

struct builder {
    const struct prof_report *report;
    struct profile *profile;
    double scale; /* From a cost to a weight. */
};

/* Adds the stack at INDEX, which may be NO_PARENT. If IS_UNLISTED, that marker is its leaf. */
static void add_stack(const struct builder *builder, size_t index, bool is_unlisted, double cost)
{
    if (!(cost > 0))
        return;
    const struct prof_report *report = builder->report;
    struct profile *profile = builder->profile;
    uint32_t frames[DEEPEST_CENTRE_STACK + 1];
    size_t root = COUNT_OF(frames);
    if (is_unlisted)
        frames[--root] = profile_add_frame(profile, &(struct frame){.kind = FRAME_UNLISTED});
    for (; index != NO_PARENT; index = report->stacks.items[index].parent) {
        uint32_t centre = report->stacks.items[index].centre;
        frames[--root] =
            frame_table_add(&profile->frames, interner_text(&report->centres.texts, centre),
                            &report->centres.items[centre]);
    }
    struct stack stack = {
        .activity = ACTIVITY_UNKNOWN,
        .frames = frames + root,
        .depth = COUNT_OF(frames) - root,
        .weight = cost * builder->scale,
    };
    profile_add_stack(profile, stack);
    const char *module = profile_frame(profile, stack_leaf(stack))->module;
    if (module)
        tally_add(&profile->breakdowns[BY_MODULE], span_of(module), stack.weight);
}

/*
 * Rounded percentages do not add up, and a large program has thousands of rows that read 0.0. So
 * the total is shared out from the root, by the inherited costs. Where the parts of a stack claim
 * too much they are scaled down, and what they leave is marked as unlisted.
 */
static void add_rounded_stacks(const struct builder *builder, enum centre_cost cost)
{
    const struct prof_report *report = builder->report;
    const struct centre_stack *stacks = report->stacks.items;
    size_t count = report->stacks.count;
    AUTO_FREE struct share *shares = xcalloc(count + 1, sizeof *shares);
    struct share *whole = &shares[count];
    for (size_t i = 0; i < count; i++) {
        struct share *parent = stacks[i].parent == NO_PARENT ? whole : &shares[stacks[i].parent];
        shares[i].claimed += stacks[i].own[cost];
        parent->claimed += stacks[i].inherited[cost];
    }
    whole->scale = fmin(report->totals[cost] / whole->claimed, 1);
    add_stack(builder, NO_PARENT, true, report->totals[cost] - whole->claimed);
    for (size_t i = 0; i < count; i++) {
        struct share *parent = stacks[i].parent == NO_PARENT ? whole : &shares[stacks[i].parent];
        double allotted = stacks[i].inherited[cost] * parent->scale;
        shares[i].scale = fmin(allotted / shares[i].claimed, 1);
        add_stack(builder, i, false, stacks[i].own[cost] * shares[i].scale);
        add_stack(builder, i, true, allotted - shares[i].claimed);
    }
}

struct error *prof_report_profile(const struct prof_report *report, enum centre_cost cost,
                                  struct profile *profile)
{

    double total = report->totals[cost];
    double listed = 0;
    for (size_t i = 0; i < report->stacks.count; i++)
        listed += report->stacks.items[i].own[cost];
    bool of_ticks = cost == CENTRE_TICKS;
    if (!report->is_rounded && listed > total)
        return error_new("its cost centres have %.0f %s, but its total is %.0f; give the file as "
                         "the program wrote it",
                         listed, of_ticks ? "ticks" : "bytes", total);

    *profile = (struct profile){.unit = of_ticks ? WEIGHT_TICKS : WEIGHT_BYTES};
    struct builder builder = {report, profile, of_ticks ? report->tick_seconds : 1};
    if (of_ticks)
        profile_add_quality(profile, QUALITY_SAMPLES, total);
    if (report->is_rounded) {
        add_rounded_stacks(&builder, cost);
        return NULL;
    }
    for (size_t i = 0; i < report->stacks.count; i++)
        add_stack(&builder, i, false, report->stacks.items[i].own[cost]);
    add_stack(&builder, NO_PARENT, true, total - listed);
    return NULL;
}
