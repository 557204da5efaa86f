#include "ghc-perf/results/batch.h"

#include <inttypes.h>

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/label.h"

/* Positions are stored plus one, so that 0 means none. */
struct open_batch {
    size_t batch;
    uint32_t round;
};

struct label_place {
    size_t batch, series;
};

struct builder {
    const struct results *results;
    struct batches *batches;
    struct open_batch *open;    /* by benchmark */
    struct label_place *places; /* by label */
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

static struct series *current_series(struct builder *builder, uint32_t label)
{
    const struct label_info *info = &builder->results->labels.items[label];
    struct batch *batch = current_batch(builder, info->benchmark);
    struct label_place *place = &builder->places[label];
    if (place->batch != builder->open[info->benchmark].batch) {
        *place = (struct label_place){builder->open[info->benchmark].batch, batch->series.count};
        ARRAY_PUSH(batch->series, (struct series){.metric = info->metric});
    }
    return &batch->series.items[place->series];
}

static void add_figure(struct builder *builder, const struct sample *sample)
{
    uint32_t benchmark = sample_label(builder->results, sample)->benchmark;
    struct series *series = current_series(builder, sample->label);
    uint32_t round = builder->open[benchmark].round;
    /* A label cannot repeat within a round, so a file without markers was joined on here. */
    if (round && series->points.count &&
        series->points.items[series->points.count - 1].round == round) {
        open_batch(builder, benchmark, NULL);
        series = current_series(builder, sample->label);
        round = 0;
    }
    ARRAY_PUSH(series->points, (struct point){number_value(sample_number(sample)), round});
}

static void add_context(struct batch *batch, const char *metric)
{
    struct span value = span_skip(span_of(metric), strlen("meta//"));
    struct span key = value;
    span_split(&value, LABEL_SEPARATOR, &key);
    ARRAY_PUSH(batch->context, (struct context_row){label_decoded(key), label_decoded(value)});
}

static void add_sample(struct builder *builder, const struct sample *sample)
{
    const struct label_info *label = sample_label(builder->results, sample);
    if (label->role == ROLE_BATCH) {
        open_batch(builder, label->benchmark, label->metric + strlen("meta//batch//"));
        return;
    }
    struct batch *batch = current_batch(builder, label->benchmark);
    if (label->role == ROLE_FIGURE) {
        add_figure(builder, sample);
    } else if (label->role == ROLE_ROUND) {
        batch->rounds++;
        builder->open[label->benchmark].round =
            (uint32_t)(sample->kind == NUMBER_NATURAL ? sample->bits.natural : batch->rounds);
    } else if (label->role == ROLE_CONTEXT) {
        add_context(batch, label->metric);
    } else {
        ARRAY_PUSH(batch->profile, sample);
    }
}

/* BATCH_OF may be NULL. */
static void arrange(struct batches *batches, const struct results *results, size_t *batch_of)
{
    *batches = (struct batches){0};
    AUTO_FREE struct open_batch *open = xcalloc(results->benchmarks.entries.count, sizeof *open);
    AUTO_FREE struct label_place *places = xcalloc(results->labels.count, sizeof *places);
    struct builder builder = {results, batches, open, places};
    for (size_t i = 0; i < results->samples.count; i++) {
        add_sample(&builder, &results->samples.items[i]);
        if (batch_of)
            batch_of[i] =
                open[sample_label(results, &results->samples.items[i])->benchmark].batch - 1;
    }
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
        free(batch->context.items[i].key);
        free(batch->context.items[i].value);
    }
    for (size_t i = 0; i < batch->series.count; i++)
        free(batch->series.items[i].points.items);
    free(batch->context.items);
    free(batch->series.items);
    free(batch->profile.items);
    free(batch->benchmark);
}

void batches_deinit(struct batches *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        batch_deinit(&batches->items[i]);
    free(batches->items);
    *batches = (struct batches){0};
}

const char *batch_context(const struct batch *batch, const char *key)
{
    for (size_t i = 0; i < batch->context.count; i++)
        if (equal(batch->context.items[i].key, key))
            return batch->context.items[i].value;
    return NULL;
}

size_t batch_context_count(const struct batch *batch, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->context.count; i++)
        count += equal(batch->context.items[i].key, key);
    return count;
}

bool batch_has_context(const struct batch *batch, const char *key, const char *value)
{
    for (size_t i = 0; i < batch->context.count; i++)
        if (equal(batch->context.items[i].key, key) && equal(batch->context.items[i].value, value))
            return true;
    return false;
}

static bool keeps_batches_apart(const struct context_row *row)
{
    return !context_key_is_incidental(row->key) && !equal(row->key, KEY_FORMAT);
}

char *batch_pooling_key(const struct batch *batch)
{
    AUTO_STRVEC(rows);
    struct strbuf key = {0};
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (keeps_batches_apart(row))
            strvec_adopt(&rows, xasprintf("%zu %zu %s%s", strlen(row->key), strlen(row->value),
                                          row->key, row->value));
    }
    strvec_sort(&rows);
    strbuf_printf(&key, "%" PRIu32 " ", batch->benchmark_id);
    for (size_t i = 0; i < rows.count; i++)
        if (!i || !equal(rows.items[i], rows.items[i - 1]))
            strbuf_puts(&key, rows.items[i]);
    return strbuf_take(&key);
}

static const char *key_missing_from(const struct batch *from, const struct batch *other)
{
    for (size_t i = 0; i < other->context.count; i++) {
        const struct context_row *row = &other->context.items[i];
        if (keeps_batches_apart(row) && !batch_has_context(from, row->key, row->value))
            return row->key;
    }
    return NULL;
}

const char *batch_difference(const struct batch *a, const struct batch *b)
{
    const char *key = key_missing_from(a, b);
    return key ? key : key_missing_from(b, a);
}

/* Of all its figures, whatever the order of its series. */
static uint64_t hash_of_figures(const struct batch *batch)
{
    static const uint64_t odd_multiplier = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t sum = 0;
    for (const struct series *series = batch->series.items;
         series && series < batch->series.items + batch->series.count; series++) {
        uint64_t hash = span_hash(span_of(series->metric));
        for (size_t i = 0; i < series->points.count; i++) {
            uint64_t bits;
            memcpy(&bits, &series->points.items[i].value, sizeof bits);
            hash = (hash ^ bits) * odd_multiplier;
            hash ^= hash >> 32;
        }
        sum += hash;
    }
    return sum;
}

/* The commands of one ab share an ID, and may be one and the same. */
char *batch_contents_key(const struct batch *batch)
{
    const char *command = batch_context(batch, KEY_COMMAND);
    return xasprintf("%s %" PRIx64 " %zu %s %s", batch->id ? batch->id : "", hash_of_figures(batch),
                     strlen(batch->benchmark), batch->benchmark, command ? command : "");
}

char *batch_identity(const struct batch *batch)
{
    return batch->id ? batch_contents_key(batch) : NULL;
}

bool batch_is_of_compiler(const struct batch *batch)
{
    const char *kind = batch_context(batch, KEY_PROGRAM_KIND);
    return kind && equal(kind, KIND_COMPILER);
}

/* Results of release 0.1.0 tell a suite's build by its name alone. */
bool batch_is_of_compiling(const struct batch *batch)
{
    return batch_is_of_compiler(batch) || batch_has_context(batch, KEY_SUITE_ROLE, ROLE_BUILD) ||
           equal(batch->benchmark, ROLE_BUILD);
}

bool batch_is_later(const struct batch *a, const struct batch *b)
{
    int order = strcmp(a->time, b->time);
    return order ? order > 0 : a > b;
}

const char *batch_failure(const struct batch *batch)
{
    const char *run = batch_context(batch, KEY_FAILED_RUN);
    return run ? run : batch_context(batch, KEY_FAILED_WARMUP);
}

bool batch_is_whole(const struct batch *batch)
{
    bool replaced = batch_has_context(batch, KEY_DISTURBED, DISTURBED_BY_CHANGE);
    return !replaced && !batch_failure(batch) && !batch_context(batch, KEY_INTERRUPTED);
}
