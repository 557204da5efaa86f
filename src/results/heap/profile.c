#include <math.h>

#include "ghc-perf/results/heap_profile.h"

void heap_profile_init(struct heap_profile *profile)
{
    *profile = (struct heap_profile){0};
    for (size_t i = 0; i < HEAP_FIGURES; i++)
        profile->figures[i] = NAN;
}

void heap_profile_forget_details(struct heap_profile *profile)
{
    for (size_t i = 0; i < profile->classes.count; i++) {
        struct heap_class *class = &profile->classes.items[i];
        while (class->paths.count)
            strvec_deinit(&class->paths.items[--class->paths.count].steps);
        class->count = NAN;
    }
}

void heap_profile_deinit(struct heap_profile *profile)
{
    heap_profile_forget_details(profile);
    for (size_t i = 0; i < profile->classes.count; i++) {
        free(profile->classes.items[i].paths.items);
        free(profile->classes.items[i].lasting_name);
    }
    for (size_t i = 0; i < profile->censuses.count; i++)
        free(profile->censuses.items[i].shares.items);
    free(profile->classes.items);
    free(profile->censuses.items);
    interner_deinit(&profile->names);
    heap_profile_init(profile);
}

const char *heap_kind_name(enum heap_kind kind)
{
    static const char *const names[HEAP_KINDS] = {
        [HEAP_OTHER] = "other", [HEAP_CONSTRUCTOR] = "constructor",
        [HEAP_THUNK] = "thunk", [HEAP_FUNCTION] = "function",
        [HEAP_ARRAY] = "array", [HEAP_STACK] = "stack",
    };
    return names[kind];
}

const char *heap_figure_name(enum heap_figure figure)
{
    static const char *const names[HEAP_FIGURES] = {
        [HEAP_DESCRIBED] = "described_census",
        [HEAP_BASELINE] = "baseline_census",
        [HEAP_OBJECTS] = "objects",
        [HEAP_TRACED_BYTES] = "traced_bytes",
        [HEAP_PINNED_BYTES] = "pinned_bytes",
        [HEAP_PINNED_BYTES_IN_USE] = "pinned_in_use_bytes",
        [HEAP_ANALYSIS_SECONDS] = "analysis_seconds",
        [HEAP_IN_MUTATOR_TIME] = "in_mutator_time",
        [HEAP_DROPPED_CENSUSES] = "dropped_censuses",
    };
    return names[figure];
}

uint32_t heap_profile_class(struct heap_profile *profile, struct span name, enum heap_kind kind)
{
    uint32_t id = interner_add(&profile->names, name);
    if (id == profile->classes.count)
        ARRAY_PUSH(profile->classes, (struct heap_class){.name = interner_text(&profile->names, id),
                                                         .lasting_name = span_dup(name),
                                                         .kind = kind,
                                                         .count = NAN,
                                                         .growth = NAN});
    return id;
}

void heap_profile_set_lasting_name(struct heap_profile *profile, uint32_t class, struct span name)
{
    free(profile->classes.items[class].lasting_name);
    profile->classes.items[class].lasting_name = span_dup(name);
}

bool heap_path_has_steps(const struct heap_path *path, char *const *steps, size_t count)
{
    for (size_t i = 0; i < count && i < path->steps.count; i++)
        if (!equal(path->steps.items[i], steps[i]))
            return false;
    return path->steps.count == count;
}

static int heaviest_first(const void *a, const void *b)
{
    double left = ((const struct heap_path *)a)->bytes;
    double right = ((const struct heap_path *)b)->bytes;
    return (left < right) - (left > right);
}

void heap_class_sort_paths(struct heap_class *class)
{
    if (class->paths.count)
        qsort(class->paths.items, class->paths.count, sizeof(struct heap_path), heaviest_first);
}

/* What a program builds as it starts is no growth, so the baseline lies halfway. */
static double baseline_of(const struct heap_profile *profile, size_t described)
{
    const struct heap_census *censuses = profile->censuses.items;
    double halfway = (censuses[0].seconds + censuses[described].seconds) / 2;
    size_t index = 0;
    while (index + 1 < described && censuses[index + 1].seconds <= halfway)
        index++;
    return described ? (double)index : NAN;
}

void heap_profile_describe(struct heap_profile *profile, size_t index)
{
    profile->figures[HEAP_DESCRIBED] = (double)index;
    profile->figures[HEAP_BASELINE] = baseline_of(profile, index);
    const struct heap_census *described = heap_profile_census(profile, HEAP_DESCRIBED);
    const struct heap_census *baseline = heap_profile_census(profile, HEAP_BASELINE);
    struct heap_class *classes = profile->classes.items;
    for (size_t i = 0; i < profile->classes.count; i++)
        classes[i].bytes = 0;
    for (size_t i = 0; i < described->shares.count; i++)
        classes[described->shares.items[i].class].bytes += described->shares.items[i].bytes;
    for (size_t i = 0; i < profile->classes.count; i++)
        classes[i].growth = baseline ? classes[i].bytes : NAN;
    for (size_t i = 0; baseline && i < baseline->shares.count; i++)
        classes[baseline->shares.items[i].class].growth -= baseline->shares.items[i].bytes;
}

bool heap_profile_has_paths(const struct heap_profile *profile)
{
    return !isnan(profile->figures[HEAP_TRACED_BYTES]);
}

size_t heap_profile_largest(const struct heap_profile *profile)
{
    size_t largest = 0;
    for (size_t i = 1; i < profile->censuses.count; i++)
        if (profile->censuses.items[i].live_bytes > profile->censuses.items[largest].live_bytes)
            largest = i;
    return largest;
}

const struct heap_census *heap_profile_census(const struct heap_profile *profile,
                                              enum heap_figure which)
{
    double index = profile->figures[which];
    bool exists = index >= 0 && index < (double)profile->censuses.count;
    return exists ? &profile->censuses.items[(size_t)index] : NULL;
}

void heap_order_deinit(struct heap_order *order)
{
    free(order->items);
}

static int largest_first(const void *a, const void *b, void *data)
{
    const double *figures = data;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    if (figures[left] != figures[right])
        return figures[left] > figures[right] ? -1 : 1;
    return (left > right) - (left < right);
}

/* There is one of the FIGURES for each class. */
static struct heap_order order_by(const struct heap_profile *profile, double *figures)
{
    struct heap_order order = {.items = xcalloc(profile->classes.count, sizeof *order.items)};
    for (uint32_t i = 0; i < profile->classes.count; i++)
        if (figures[i] > 0)
            order.items[order.count++] = i;
    qsort_r(order.items, order.count, sizeof *order.items, largest_first, figures);
    return order;
}

struct heap_order heap_classes_by_bytes(const struct heap_profile *profile)
{
    AUTO_FREE double *bytes = xcalloc(profile->classes.count, sizeof *bytes);
    for (size_t i = 0; i < profile->classes.count; i++)
        bytes[i] = profile->classes.items[i].bytes;
    return order_by(profile, bytes);
}

struct heap_order heap_classes_by_growth(const struct heap_profile *profile)
{
    AUTO_FREE double *growth = xcalloc(profile->classes.count, sizeof *growth);
    for (size_t i = 0; i < profile->classes.count; i++)
        growth[i] = profile->classes.items[i].growth;
    return order_by(profile, growth);
}

struct heap_order heap_bands(const struct heap_profile *profile)
{
    AUTO_FREE double *peaks = xcalloc(profile->classes.count, sizeof *peaks);
    for (size_t i = 0; i < profile->censuses.count; i++) {
        const struct heap_census *census = &profile->censuses.items[i];
        for (size_t j = 0; j < census->shares.count; j++) {
            struct heap_share share = census->shares.items[j];
            peaks[share.class] = fmax(peaks[share.class], share.bytes);
        }
    }
    struct heap_order order = order_by(profile, peaks);
    if (order.count > HEAP_BANDS)
        order.count = HEAP_BANDS;
    return order;
}
