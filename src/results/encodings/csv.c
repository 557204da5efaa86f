/*
 * Writes results as a tidy table: benchmark,metric,run,value,unit. The run and the unit are there
 * for other tools. They add nothing, as they follow from the labels and the order of the rows.
 */
#include "ghc-perf/results/encodings/encoding.h"
#include "ghc-perf/results/encodings/safe_cell.h"
#include "ghc-perf/results/metric.h"

/* How far the rows of one benchmark have got. */
struct position {
    size_t batch;   /* The number of batches that it has opened. */
    bool in_round;  /* The current batch has had a meta//run row. */
    uint64_t round; /* The number that the last such row gave. */
};

/* What the rows of one label share. */
struct label_rows {
    char *first_cells; /* The benchmark and the metric, each followed by a comma. */
    const char *unit;
    size_t batch;   /* The batch of its last row, counted as in struct position. */
    uint64_t count; /* The number of its rows in that batch so far. */
};

static char *first_cells_of(const struct results *results, const struct label_info *label)
{
    struct strbuf text = {0};
    /* A label with an empty metric goes whole in the first cell, to keep a trailing empty part. */
    struct span benchmark = span_of(label->text);
    if (*label->metric)
        benchmark = interner_span(&results->benchmarks, label->benchmark);
    safe_cell_write(&text, benchmark);
    strbuf_putc(&text, ',');
    safe_cell_write(&text, span_of(label->metric));
    strbuf_putc(&text, ',');
    return strbuf_take(&text);
}

/* Moves past one SAMPLE, and returns the number for its run column, or 0 to leave that empty. */
static uint64_t next_run(struct position *position, struct label_rows *rows, enum label_role role,
                         const struct sample *sample, bool has_later_round)
{
    if (role == ROLE_BATCH)
        *position = (struct position){.batch = position->batch + 1};
    if (role == ROLE_ROUND) {
        position->in_round = true;
        position->round = sample->kind == NUMBER_NATURAL ? sample->bits.natural : 0;
    }
    rows->count = rows->batch == position->batch ? rows->count + 1 : 1;
    rows->batch = position->batch;
    if (role != ROLE_FIGURE && role != ROLE_ROUND)
        return 0;
    if (position->in_round)
        return position->round;
    /* In a batch without rounds, a label's first row is of run 1, its second of run 2, and so on.
     */
    return has_later_round ? 0 : rows->count;
}

void csv_write(const struct results *results, FILE *out)
{
    size_t benchmarks = results->benchmarks.entries.count;
    AUTO_FREE struct label_rows *by_label = xcalloc(results->labels.count, sizeof *by_label);
    AUTO_FREE struct position *positions = xcalloc(benchmarks, sizeof *positions);
    AUTO_FREE bool *has_later_round = results_find_later_rounds(results);
    char number[NUMBER_TEXT_SIZE];
    fputs("benchmark,metric,run,value,unit\n", out);
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        const struct label_info *label = sample_label(results, sample);
        struct label_rows *rows = &by_label[sample->label];
        if (!rows->first_cells) {
            rows->first_cells = first_cells_of(results, label);
            rows->unit = unit_name(metric_info(label->metric)->unit);
        }
        uint64_t run =
            next_run(&positions[label->benchmark], rows, label->role, sample, has_later_round[i]);
        fputs_unlocked(rows->first_cells, out);
        if (run)
            fputs_unlocked(number_format(number_natural(run), number).data, out);
        fprintf(out, ",%s,%s\n", number_format(sample_number(sample), number).data, rows->unit);
    }
    for (size_t i = 0; i < results->labels.count; i++)
        free(by_label[i].first_cells);
}
