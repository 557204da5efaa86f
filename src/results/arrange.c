/* Arranges a list of samples into batches, by the markers among them. */
#include <inttypes.h>
#include <math.h>

#include "ghc-perf/results/batch.h"
#include "ghc-perf/results/label.h"

/* Where a benchmark's next sample goes. */
struct open_batch {
    size_t batch; /* Its index plus one, or 0 while the benchmark has no batch. */
    uint32_t round;
};

/* Where a label's last value went. */
struct label_place {
    size_t batch; /* As above. */
    size_t column;
    size_t rounds;  /* How many rounds that batch had opened by then. */
    bool is_series; /* It has been found to be a series in that batch. */
};

struct builder {
    const struct results *results;
    struct batches *batches;
    struct open_batch *open;     /* By benchmark. */
    struct label_place *places;  /* By label. */
    struct interner series_keys; /* Each stands for a batch, a round and a metric. */
    ARRAY(size_t) series_places; /* By key: the index of the series in its batch. */
    bool *has_later_round;       /* By sample. It is NULL until it is first needed. */
};

static struct batch *open_batch(struct builder *builder, uint32_t benchmark, const char *id)
{
    struct batches *batches = builder->batches;
    char *name = label_decoded(interner_span(&builder->results->benchmarks, benchmark));
    ARRAY_PUSH(*batches, (struct batch){.benchmark = name, .benchmark_id = benchmark, .id = id});
    builder->open[benchmark] = (struct open_batch){.batch = batches->count};
    return &batches->items[batches->count - 1];
}

static struct batch *current_batch(struct builder *builder, uint32_t benchmark)
{
    size_t position = builder->open[benchmark].batch;
    return position ? &builder->batches->items[position - 1] : open_batch(builder, benchmark, NULL);
}

static struct batch_column *current_column(struct builder *builder, uint32_t label)
{
    const struct label_info *info = &builder->results->labels.items[label];
    struct batch *batch = current_batch(builder, info->benchmark);
    struct label_place *place = &builder->places[label];
    if (place->batch != builder->open[info->benchmark].batch) {
        *place = (struct label_place){
            .batch = builder->open[info->benchmark].batch,
            .column = batch->columns.count,
        };
        ARRAY_PUSH(batch->columns, (struct batch_column){.metric = info->metric});
    }
    return &batch->columns.items[place->column];
}

/* Whether the first COUNT values of the column end with one of this ROUND. */
static bool ends_in_round(const struct batch_column *column, size_t count, uint32_t round)
{
    return round && count && column->values.items[count - 1].round == round;
}

/*
 * SAMPLE repeats a label within a round. A run has one wall time, one allocation, and so on. A
 * second one at the end of a batch shows that a file without markers was joined on at this point.
 * So do two markers that give the same round. Any other repeat makes the label a series.
 */
static bool starts_joined_file(struct builder *builder, const struct sample *sample)
{
    const struct results *results = builder->results;
    const struct label_info *label = sample_label(results, sample);
    if (builder->places[sample->label].rounds != current_batch(builder, label->benchmark)->rounds)
        return true;
    if (!metric_occurs_once_per_run(label->metric))
        return false;
    if (!builder->has_later_round)
        builder->has_later_round = results_find_later_rounds(results);
    return !builder->has_later_round[sample - results->samples.items];
}

static void add_figure(struct builder *builder, const struct sample *sample)
{
    const struct label_info *label = sample_label(builder->results, sample);
    struct batch_column *column = current_column(builder, sample->label);
    struct label_place *place = &builder->places[sample->label];
    uint32_t round = builder->open[label->benchmark].round;
    if (ends_in_round(column, column->values.count, round) && !place->is_series) {
        if (starts_joined_file(builder, sample)) {
            open_batch(builder, label->benchmark, NULL)->is_joined_on = true;
            column = current_column(builder, sample->label);
            round = 0;
        } else {
            place->is_series = true;
        }
    }
    place->rounds = current_batch(builder, label->benchmark)->rounds;
    ARRAY_PUSH(column->values, (struct run_value){number_value(sample_number(sample)), round});
}

static void add_series_point(struct builder *builder, struct batch *batch, struct span metric,
                             uint32_t round, struct series_point point)
{
    AUTO_FREE char *key =
        xasprintf("%td %" PRIu32 " %.*s", batch - builder->batches->items, round, SPAN_ARG(metric));
    uint32_t id = interner_add(&builder->series_keys, span_of(key));
    if (id == builder->series_places.count) {
        ARRAY_PUSH(builder->series_places, batch->series.count);
        ARRAY_PUSH(batch->series, (struct series){.metric = span_dup(metric), .round = round});
    }
    struct series *series = &batch->series.items[builder->series_places.items[id]];
    ARRAY_PUSH(series->points, point);
}

static void add_timed_point(struct builder *builder, struct batch *batch,
                            const struct sample *sample)
{
    const struct label_info *label = sample_label(builder->results, sample);
    struct span metric = span_between(label->metric, label->detail - strlen(LABEL_SEPARATOR));
    struct number seconds = {0};
    number_parse(span_of(label->detail), &seconds);
    struct series_point point = {number_value(seconds), number_value(sample_number(sample))};
    add_series_point(builder, batch, metric, builder->open[label->benchmark].round, point);
}

static struct context_row context_row_of(const struct label_info *label)
{
    struct span rest = span_skip(span_of(label->metric), strlen(PATH_META LABEL_SEPARATOR));
    struct span name = rest;
    span_split(&rest, LABEL_SEPARATOR, &name);
    struct context_row row = {
        .key = label->key,
        .name = label_decoded(name),
        .value = label_decoded(span_of(label->detail)),
    };
    const struct context_key_info *info = context_key_info(row.key);
    if (info->form == FORM_DECLARATION)
        row.about = xstrdup(row.name + strlen(info->name) + strlen(DECLARATION_SEPARATOR));
    const char *separator = strstr(row.value, CAVEAT_SEPARATOR);
    if (info->form == FORM_CAVEAT && separator) {
        row.about = span_dup(span_between(row.value, separator));
        row.reason = separator + strlen(CAVEAT_SEPARATOR);
    }
    return row;
}

static void open_round(struct builder *builder, struct batch *batch, const struct sample *marker)
{
    batch->rounds++;
    uint64_t round = marker->kind == NUMBER_NATURAL ? marker->bits.natural : batch->rounds;
    builder->open[batch->benchmark_id].round = (uint32_t)round;
}

static void add_sample(struct builder *builder, const struct sample *sample)
{
    const struct label_info *label = sample_label(builder->results, sample);
    if (label->role == ROLE_BATCH) {
        open_batch(builder, label->benchmark, label->detail);
        return;
    }
    struct batch *batch = current_batch(builder, label->benchmark);
    if (label->role == ROLE_FIGURE)
        add_figure(builder, sample);
    else if (label->role == ROLE_ROUND)
        open_round(builder, batch, sample);
    else if (label->role == ROLE_CONTEXT)
        ARRAY_PUSH(batch->context, context_row_of(label));
    else if (label->role == ROLE_SERIES)
        add_timed_point(builder, batch, sample);
    else if (label->role == ROLE_HEAP)
        ARRAY_PUSH(batch->heap, sample);
    else
        ARRAY_PUSH(batch->profile, sample);
}

static bool repeats_within_a_run(const struct batch_column *column)
{
    for (size_t i = 1; i < column->values.count; i++)
        if (ends_in_round(column, i, column->values.items[i].round))
            return true;
    return false;
}

/* A label that repeats within a run is a series, though one without times. */
static void move_repeats_to_series(struct builder *builder, struct batch *batch)
{
    size_t kept = 0;
    for (size_t i = 0; i < batch->columns.count; i++) {
        struct batch_column column = batch->columns.items[i];
        if (!repeats_within_a_run(&column)) {
            batch->columns.items[kept++] = column;
            continue;
        }
        for (size_t j = 0; j < column.values.count; j++) {
            struct run_value each = column.values.items[j];
            struct series_point point = {.seconds = NAN, .value = each.value};
            add_series_point(builder, batch, span_of(column.metric), each.round, point);
        }
        free(column.values.items);
    }
    batch->columns.count = kept;
}

static int earliest_first(const void *a, const void *b)
{
    double left = ((const struct series_point *)a)->seconds;
    double right = ((const struct series_point *)b)->seconds;
    return (left > right) - (left < right);
}

static void complete_series(struct builder *builder, struct batch *batch)
{
    for (size_t i = 0; i < batch->series.count; i++) {
        struct series *timed = &batch->series.items[i];
        qsort(timed->points.items, timed->points.count, sizeof(struct series_point),
              earliest_first);
    }
    move_repeats_to_series(builder, batch);
}

/* Unless BATCH_OF is NULL, it gets the index of each sample's batch. */
static void arrange(struct batches *batches, const struct results *results, size_t *batch_of)
{
    *batches = (struct batches){0};
    AUTO_FREE struct open_batch *open = xcalloc(results->benchmarks.entries.count, sizeof *open);
    AUTO_FREE struct label_place *places = xcalloc(results->labels.count, sizeof *places);
    struct builder builder = {
        .results = results, .batches = batches, .open = open, .places = places};
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        add_sample(&builder, sample);
        if (batch_of)
            batch_of[i] = open[sample_label(results, sample)->benchmark].batch - 1;
    }
    for (size_t i = 0; i < batches->count; i++)
        complete_series(&builder, &batches->items[i]);
    interner_deinit(&builder.series_keys);
    free(builder.series_places.items);
    free(builder.has_later_round);
}

void batches_init(struct batches *batches, const struct results *results)
{
    arrange(batches, results, NULL);
    const char *latest = "";
    for (size_t i = 0; i < batches->count; i++) {
        const char *own = batch_context(&batches->items[i], KEY_TIME);
        batches->items[i].time = own ? own : latest;
        if (own && strcmp(own, latest) > 0)
            latest = own;
    }
}

size_t *results_batch_places(const struct results *results)
{
    AUTO(batches_deinit) struct batches batches;
    size_t *places = xcalloc(results->samples.count, sizeof *places);
    arrange(&batches, results, places);
    return places;
}

void results_copy_batches(struct results *into, const struct results *from, const bool *wanted)
{
    AUTO_FREE size_t *places = results_batch_places(from);
    for (size_t i = 0; i < from->samples.count; i++)
        if (wanted[places[i]])
            results_copy(into, from, &from->samples.items[i]);
}

static void batch_deinit(struct batch *batch)
{
    for (size_t i = 0; i < batch->context.count; i++) {
        free(batch->context.items[i].name);
        free(batch->context.items[i].about);
        free(batch->context.items[i].value);
    }
    for (size_t i = 0; i < batch->columns.count; i++)
        free(batch->columns.items[i].values.items);
    for (size_t i = 0; i < batch->series.count; i++) {
        free(batch->series.items[i].metric);
        free(batch->series.items[i].points.items);
    }
    free(batch->columns.items);
    free(batch->context.items);
    free(batch->series.items);
    free(batch->profile.items);
    free(batch->heap.items);
    free(batch->benchmark);
}

void batches_deinit(struct batches *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        batch_deinit(&batches->items[i]);
    free(batches->items);
    *batches = (struct batches){0};
}
