/* A heap profile for scripts, and for its web page. docs/heap.md lists the keys. */
#include "ghc-perf/base/json.h"
#include "ghc-perf/render/heap.h"
#include "render/heap/notes.h"
#include "render/page.h"

/* A page draws no more pauses of one generation than this. Of each stretch it gets the longest. */
enum { MOST_PAUSES_DRAWN = 2000, MOST_GENERATIONS_DRAWN = 16 };

static json_t *class_json(const struct heap_class *class)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < class->paths.count; i++) {
        const struct heap_path *path = &class->paths.items[i];
        json_array_append_new(paths, json_pack("{so so so}", "bytes", json_figure(path->bytes),
                                               "steps", json_texts(&path->steps), "freed",
                                               json_figure(path->freed)));
    }
    return json_pack("{so ss so so so so}", "name", json_text(class->name), "kind",
                     heap_kind_name(class->kind), "bytes", json_figure(class->bytes), "count",
                     json_figure(class->count), "growth", json_figure(class->growth), "paths",
                     paths);
}

static json_t *census_json(const struct heap_census *census)
{
    return json_pack("{so so so so}", "seconds", json_figure(census->seconds), "live_bytes",
                     json_figure(census->live_bytes), "resident_bytes",
                     json_figure(census->resident_bytes), "pause_seconds",
                     json_figure(census->pause_seconds));
}

json_t *heap_json(const struct heap_profile *profile)
{
    json_t *censuses = json_array();
    json_t *classes = json_array();
    for (size_t i = 0; i < profile->censuses.count; i++)
        json_array_append_new(censuses, census_json(&profile->censuses.items[i]));
    AUTO(heap_order_deinit) struct heap_order order = heap_classes_by_bytes(profile);
    for (size_t i = 0; i < order.count; i++)
        json_array_append_new(classes, class_json(&profile->classes.items[order.items[i]]));
    json_t *object = json_object();
    double most = profile->censuses.items[heap_profile_largest(profile)].live_bytes;
    json_object_set_new(object, "live_bytes", json_figure(most));
    for (unsigned figure = 0; figure < HEAP_FIGURES; figure++)
        json_object_set_new(object, heap_figure_name(figure),
                            json_figure(profile->figures[figure]));
    json_object_set_new(object, "censuses", censuses);
    json_object_set_new(object, "classes", classes);
    return object;
}

static json_t *band_json(const struct heap_profile *profile, uint32_t number)
{
    const struct heap_class *class = &profile->classes.items[number];
    json_t *band = class_json(class);
    json_t *sizes = json_array();
    for (size_t i = 0; i < profile->censuses.count; i++) {
        const struct heap_census *census = &profile->censuses.items[i];
        double bytes = 0;
        for (size_t j = 0; j < census->shares.count; j++)
            bytes += census->shares.items[j].class == number ? census->shares.items[j].bytes : 0;
        json_array_append_new(sizes, json_figure(bytes));
    }
    json_object_set_new(band, "sizes", sizes);
    for (size_t i = 0; i < class->paths.count; i++) {
        AUTO_FREE char *effect = heap_path_effect(&class->paths.items[i]);
        json_object_set_new(json_array_get(json_object_get(band, "paths"), i), "effect",
                            json_text(effect));
    }
    return band;
}

static void add_profile(json_t *data, const struct heap_profile *profile)
{
    json_t *censuses = json_object_get(data, "censuses");
    for (size_t i = 0; i < profile->censuses.count; i++)
        json_array_append_new(censuses, census_json(&profile->censuses.items[i]));
    AUTO(heap_order_deinit) struct heap_order bands = heap_bands(profile);
    for (size_t i = 0; i < bands.count; i++)
        json_array_append_new(json_object_get(data, "bands"), band_json(profile, bands.items[i]));
    AUTO_STRVEC(notes);
    heap_notes(profile, &notes);
    json_object_set_new(data, "notes", json_texts(&notes));
    json_object_set_new(data, "described", json_figure(profile->figures[HEAP_DESCRIBED]));
}

/* Each point becomes [seconds, value]. */
static json_t *points_json(const struct series *series)
{
    json_t *points = json_array();
    size_t stretch = series->points.count / MOST_PAUSES_DRAWN + 1;
    for (size_t first = 0; first < series->points.count; first += stretch) {
        struct series_point most = series->points.items[first];
        for (size_t i = first; i < first + stretch && i < series->points.count; i++)
            most = series->points.items[i].value > most.value ? series->points.items[i] : most;
        json_array_append_new(
            points, json_pack("[o o]", json_figure(most.seconds), json_figure(most.value)));
    }
    return points;
}

static void add_trace(json_t *data, const struct batch *batch)
{
    uint32_t last_round = 0;
    for (size_t i = 0; i < batch->series.count; i++)
        last_round =
            batch->series.items[i].round > last_round ? batch->series.items[i].round : last_round;
    for (size_t i = 0; i < batch->series.count; i++) {
        const struct series *series = &batch->series.items[i];
        if (series->round != last_round)
            continue;
        if (equal(series->metric, SERIES_OF_LIVE_BYTES))
            json_object_set_new(data, "live", points_json(series));
        for (unsigned generation = 0; generation < MOST_GENERATIONS_DRAWN; generation++) {
            AUTO_FREE char *metric = xasprintf(SERIES_OF_PAUSES, generation);
            if (equal(series->metric, metric))
                json_array_append_new(json_object_get(data, "pauses"),
                                      json_pack("{si sI so}", "generation", (int)generation,
                                                "count", (json_int_t)series->points.count, "points",
                                                points_json(series)));
        }
    }
}

json_t *heap_page_data(const struct pool *pool, const struct heap_profile *profile)
{
    json_auto_t *data = json_pack("{so so s[] s[] s[] s[] s[]}", "name", json_text(pool->benchmark),
                                  "command", json_text(pool_context(pool, KEY_COMMAND)), "censuses",
                                  "bands", "notes", "pauses", "live");
    if (profile)
        add_profile(data, profile);
    /* Pauses are placed in elapsed time, so they cannot share an axis of any other. */
    if (!profile || !(profile->figures[HEAP_IN_MUTATOR_TIME] > 0))
        add_trace(data, profile ? pool_heap_batch(pool) : pool->latest);
    return profile || json_array_size(json_object_get(data, "pauses")) ? json_incref(data) : NULL;
}

void heap_render_page(struct strbuf *out, json_t *heaps)
{
    AUTO_FREE char *title =
        json_array_size(heaps) == 1
            ? xasprintf("Heap of %s", json_text_at(json_array_get(heaps, 0), "name"))
            : xstrdup("Heaps");
    page_render(out, title, SCRIPT_HEAP, json_pack("{so}", "heaps", heaps));
}

json_t *byte_changes_json(const struct byte_changes *changes)
{
    json_t *array = json_array();
    for (size_t i = 0; i < changes->count; i++) {
        const struct byte_change *change = &changes->items[i];
        json_array_append_new(array, json_pack("{so so so}", "name", json_text(change->name),
                                               "base", json_figure(change->base), "new",
                                               json_figure(change->new)));
    }
    return array;
}
