/* What a batch says about itself, and whether two batches are alike. */
#include "ghc-perf/results/batch.h"

#include <inttypes.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"

const char *batch_context(const struct batch *batch, enum context_key key)
{
    for (size_t i = 0; i < batch->context.count; i++)
        if (batch->context.items[i].key == key)
            return batch->context.items[i].value;
    return NULL;
}

size_t batch_context_count(const struct batch *batch, enum context_key key)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->context.count; i++)
        count += batch->context.items[i].key == key;
    return count;
}

bool batch_has_context(const struct batch *batch, enum context_key key, const char *value)
{
    for (size_t i = 0; i < batch->context.count; i++)
        if (batch->context.items[i].key == key && equal(batch->context.items[i].value, value))
            return true;
    return false;
}

static bool keeps_batches_apart(const struct context_row *row)
{
    return context_key_info(row->key)->role != CONTEXT_INCIDENTAL;
}

char *batch_pooling_key(const struct batch *batch)
{
    AUTO_STRVEC(rows);
    struct strbuf key = {0};
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (keeps_batches_apart(row))
            strvec_adopt(&rows, xasprintf("%zu %zu %s%s", strlen(row->name), strlen(row->value),
                                          row->name, row->value));
    }
    strvec_sort(&rows);
    strbuf_printf(&key, "%" PRIu32 " ", batch->benchmark_id);
    for (size_t i = 0; i < rows.count; i++)
        if (!i || !equal(rows.items[i], rows.items[i - 1]))
            strbuf_puts(&key, rows.items[i]);
    return strbuf_take(&key);
}

static bool has_row(const struct batch *batch, const struct context_row *wanted)
{
    for (size_t i = 0; i < batch->context.count; i++) {
        const struct context_row *row = &batch->context.items[i];
        if (equal(row->name, wanted->name) && equal(row->value, wanted->value))
            return true;
    }
    return false;
}

static const struct context_row *row_missing_from(const struct batch *batch,
                                                  const struct batch *other)
{
    for (size_t i = 0; i < other->context.count; i++) {
        const struct context_row *row = &other->context.items[i];
        if (keeps_batches_apart(row) && !has_row(batch, row))
            return row;
    }
    return NULL;
}

const struct context_row *batch_difference(const struct batch *a, const struct batch *b)
{
    const struct context_row *row = row_missing_from(a, b);
    return row ? row : row_missing_from(b, a);
}

static uint64_t hash_with(uint64_t hash, double value)
{
    static const uint64_t odd_multiplier = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * odd_multiplier;
    return hash ^ (hash >> 32);
}

/* The hashes of the columns and series are summed, so their order does not matter. */
static uint64_t hash_of_figures(const struct batch *batch)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < batch->columns.count; i++) {
        const struct batch_column *column = &batch->columns.items[i];
        uint64_t hash = span_hash(span_of(column->metric));
        for (size_t run = 0; run < column->values.count; run++)
            hash = hash_with(hash, column->values.items[run].value);
        sum += hash;
    }
    for (size_t i = 0; i < batch->series.count; i++) {
        const struct series *series = &batch->series.items[i];
        uint64_t hash = span_hash(span_of(series->metric));
        for (size_t j = 0; j < series->points.count; j++) {
            hash = hash_with(hash, series->points.items[j].seconds);
            hash = hash_with(hash, series->points.items[j].value);
        }
        sum += hash;
    }
    return sum;
}

/* The commands of one ab share an ID, and may be one and the same. */
char *batch_contents_key(const struct batch *batch)
{
    const char *command = batch_context(batch, KEY_COMMAND);
    return xasprintf("%s %" PRIx64 " %zu %s %s", or_empty(batch->id), hash_of_figures(batch),
                     strlen(batch->benchmark), batch->benchmark, or_empty(command));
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
enum stage batch_stage(const struct batch *batch)
{
    bool is_build = batch_has_context(batch, KEY_SUITE_ROLE, SUITE_ROLE_BUILD) ||
                    equal(batch->benchmark, SUITE_ROLE_BUILD);
    return is_build || batch_is_of_compiler(batch) ? STAGE_COMPILING : STAGE_RUNNING;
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

const char *run_failure_cause(const char *failure)
{
    const char *rest = failure + strspn(failure, "0123456789");
    return rest > failure && starts_with(rest, ": ") ? rest + strlen(": ") : NULL;
}

bool batch_is_whole(const struct batch *batch)
{
    bool replaced = batch_has_context(batch, KEY_DISTURBED, DISTURBED_BY_CHANGE);
    return !replaced && !batch_failure(batch) && !batch_context(batch, KEY_INTERRUPTED);
}

const struct batch_column *batch_column(const struct batch *batch, const char *metric)
{
    for (size_t i = 0; i < batch->columns.count; i++)
        if (equal(batch->columns.items[i].metric, metric))
            return &batch->columns.items[i];
    return NULL;
}
