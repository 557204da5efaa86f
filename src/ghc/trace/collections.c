#include "ghc-perf/ghc/trace/collections.h"

#include <math.h>

#include "ghc-perf/results/metric.h"
#include "ghc-perf/results/series.h"

/* The columns of a line of +RTS -S, which ends with "(Gen:  N)". */
enum { LIVE_BYTES = 2, PAUSE = 4, END_TIME = 6, COLUMNS = 9 };

void collections_deinit(struct collections *collections)
{
    free(collections->items.items);
    *collections = (struct collections){0};
}

static bool read_line(struct span line, struct collection *collection)
{
    struct span figures;
    uint64_t generation;
    if (!span_split(&line, "(Gen:", &figures) || !line.data || !span_ends(line, ")") ||
        !natural_parse(span_trim(span_head(line, line.length - 1)), &generation))
        return false;
    double columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++) {
        struct span word;
        struct number number;
        if (figures.data)
            figures = span_trim(figures);
        if (!span_split(&figures, " ", &word) || !number_parse(word, &number))
            return false;
        columns[i] = number_value(number);
    }
    *collection = (struct collection){.seconds = fmax(columns[END_TIME] - columns[PAUSE], 0),
                                      .pause = columns[PAUSE],
                                      .live_bytes = columns[LIVE_BYTES],
                                      .generation = (unsigned)generation};
    return true;
}

/*
 * A program's last collection is a major one, so the listing shows which generation is the oldest.
 */
void collections_read_listing(struct collections *collections, struct span text)
{
    unsigned oldest = 0;
    struct span line;
    collections->is_rounded = true;
    while (span_line(&text, &line)) {
        struct collection collection;
        if (!read_line(line, &collection))
            continue;
        ARRAY_PUSH(collections->items, collection);
        oldest = collection.generation > oldest ? collection.generation : oldest;
    }
    for (size_t i = 0; i < collections->items.count; i++)
        if (collections->items.items[i].generation != oldest)
            collections->items.items[i].live_bytes = NAN;
}

static int shortest_first(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

void collections_save(const struct collections *collections, const char *benchmark,
                      struct results *results)
{
    static const struct {
        const char *name;
        size_t percent;
    } figures[] = {
        {"median_pause_seconds", 50}, {"p99_pause_seconds", 99}, {"max_pause_seconds", 100}};
    size_t count = collections->items.count;
    AUTO_FREE double *pauses = xcalloc(count, sizeof *pauses);
    for (size_t i = 0; i < count; i++) {
        const struct collection *one = &collections->items.items[i];
        AUTO_FREE char *series = xasprintf(SERIES_OF_PAUSES, one->generation);
        series_add_point(results, benchmark, series,
                         (struct series_point){one->seconds, one->pause});
        if (!isnan(one->live_bytes))
            series_add_point(results, benchmark, SERIES_OF_LIVE_BYTES,
                             (struct series_point){one->seconds, one->live_bytes});
        pauses[i] = one->pause;
    }
    qsort(pauses, count, sizeof *pauses, shortest_first);
    for (size_t i = 0; count && i < COUNT_OF(figures); i++) {
        /* Each is a pause that happened: the shortest that so many percent do not exceed. */
        double pause = pauses[(count * figures[i].percent + 99) / 100 - 1];
        results_add(results, results_label_of(results, benchmark, PATH_PAUSES, figures[i].name),
                    number_real(pause));
    }
}
