/*
 * Reads the file of hyperfine --export-csv, which has a summary of each command but not the number
 * of its runs. Version 1 has the columns mean, stddev, min, max, user and system, in seconds.
 * Version 2 has FIGURE_unit, FIGURE_mean and so on for each figure.
 */
#include <math.h>

#include "formats/hyperfine.h"
#include "formats/import.h"
#include "ghc-perf/base/cells.h"
#include "ghc-perf/formats/format.h"
#include "ghc-perf/results/context.h"
#include "ghc-perf/results/estimate.h"

struct table {
    struct title_row header;
    struct cells row;
    struct span text; /* The whole file. */
    enum decimal_mark mark;
};

static void table_deinit(struct table *table)
{
    title_row_deinit(&table->header);
    cells_deinit(&table->row);
}

/* Finds the column whose title is PREFIX and then NAME. */
static size_t find_column(const struct cells *titles, struct span prefix, const char *name)
{
    AUTO_FREE char *title = xasprintf("%.*s%s", SPAN_ARG(prefix), name);
    return cells_find_title(titles, title);
}

/* The metric whose mean COLUMN has, or NULL. The titles of its other columns start with PREFIX. */
static const char *metric_of_column(const struct cells *titles, size_t column, struct span *prefix)
{
    *prefix = span_trim(titles->items[column]);
    bool is_wall_time = span_is_nocase(*prefix, "mean");
    if (!is_wall_time && !span_ends(*prefix, "_mean"))
        return NULL;
    prefix->length -= strlen("mean");
    return is_wall_time ? METRIC_WALL : hyperfine_metric(span_head(*prefix, prefix->length - 1));
}

static bool has_needed_titles(const struct cells *titles)
{
    if (cells_find_title(titles, "command") == NO_COLUMN)
        return false;
    struct span prefix;
    for (size_t i = 0; i < titles->count; i++)
        if (metric_of_column(titles, i, &prefix) &&
            find_column(titles, prefix, "stddev") != NO_COLUMN)
            return true;
    return false;
}

static bool recognise(struct span text)
{
    AUTO(title_row_deinit) struct title_row header = {0};
    return title_row_find(&header, &text, has_needed_titles);
}

static struct span cell_at(const struct table *table, size_t column)
{
    return column < table->row.count ? span_trim(table->row.items[column]) : span_of("");
}

/* Reads the row's number in the column of that title. It is NaN if there is none. */
static struct error *number_at(struct table *table, struct span prefix, const char *name,
                               double *value)
{
    size_t column = find_column(&table->header.titles, prefix, name);
    struct number number;
    *value = NAN;
    if (!cell_at(table, column).length)
        return NULL;
    TRY(cell_number(cell_at(table, column), table->text, table->header.separator, column,
                    &table->mark, &number));
    *value = number_value(number);
    return NULL;
}

static struct error *add_summary(struct table *table, struct span prefix, const char *metric,
                                 const char *benchmark, struct results *results)
{
    double scale = 1;
    size_t unit = find_column(&table->header.titles, prefix, "unit");
    if (unit != NO_COLUMN)
        TRY(hyperfine_scale(metric, cell_at(table, unit), &scale));
    double mean;
    double deviation;
    double least;
    double most;
    TRY(number_at(table, prefix, "mean", &mean));
    TRY(number_at(table, prefix, "stddev", &deviation));
    TRY(number_at(table, prefix, "min", &least));
    TRY(number_at(table, prefix, "max", &most));
    /* Version 2 leaves the cells empty of a figure that it could not measure. */
    if (isnan(mean) && !equal(metric, METRIC_WALL))
        return NULL;
    if (mean < 0 || deviation < 0 || !isfinite(mean * scale) || isinf(deviation * scale))
        return error_new("the %.*smean or stddev is missing, negative or too large",
                         SPAN_ARG(prefix));
    /* The mean of equal values may be off in its last digit. */
    if (mean < least * 0.999 || mean > most * 1.001)
        return error_new("the %.*smean is not between the min and the max; were columns moved?",
                         SPAN_ARG(prefix));
    /* Version 1 writes a deviation of 0 for a single run, which says nothing of the spread. */
    if (deviation == 0 && unit == NO_COLUMN)
        deviation = NAN;
    results_add_estimate(results, benchmark, metric,
                         (struct estimate){.mean = mean * scale, .deviation = deviation * scale});
    return NULL;
}

static void add_parameters(const struct table *table, const char *benchmark,
                           struct results *results)
{
    for (size_t i = 0; i < table->header.titles.count; i++) {
        struct span title = span_trim(table->header.titles.items[i]);
        if (!span_eat(&title, "parameter_"))
            continue;
        AUTO_FREE char *name = span_dup(title);
        AUTO_FREE char *value = span_dup(cell_at(table, i));
        hyperfine_add_parameter(results, benchmark, name, value);
    }
}

static struct error *read_row(struct source_file *source, struct table *table, struct span line,
                              struct results *results)
{
    TRY(cells_split(&table->row, line, table->header.separator));
    /* The header comes again where two files were joined. */
    if (!table->row.count || span_equal(line, table->header.line))
        return NULL;
    if (table->row.count > table->header.titles.count)
        return error_new("more columns than the header has; quote a cell that holds '%c'",
                         table->header.separator);
    AUTO_FREE char *name =
        span_dup(cell_at(table, cells_find_title(&table->header.titles, "command")));
    if (!*name)
        return error_new("this row has no command");
    if (span_is_nocase(span_of(name), "total"))
        source_file_warn(source, line.data,
                         "this row is read as a command; if it is a total, remove it");
    import_open_batch(source, results, name);
    results_add_context(results, name, KEY_COMMAND, name);
    add_parameters(table, name, results);
    results_open_round(results, name, 1);
    for (size_t i = 0; i < table->header.titles.count; i++) {
        struct span prefix;
        const char *metric = metric_of_column(&table->header.titles, i, &prefix);
        if (metric && find_column(&table->header.titles, prefix, "mean") == i)
            TRY(add_summary(table, prefix, metric, name, results));
    }
    struct span no_prefix = span_of("");
    double user;
    double system;
    TRY(number_at(table, no_prefix, "user", &user));
    TRY(number_at(table, no_prefix, "system", &system));
    hyperfine_add_cpu_means(results, name, user, system, 0);
    return NULL;
}

static struct error *read_table(struct source_file *source, struct results *results)
{
    AUTO(table_deinit) struct table table = {.text = source->text};
    struct span rest = source->text;
    title_row_find(&table.header, &rest, has_needed_titles);
    for (struct span line; span_line(&rest, &line);)
        TRY(source_file_error(source, line.data, read_row(source, &table, line, results)));
    if (!results->samples.count)
        return error_new("%s: this export of hyperfine has no results", source->path);
    return NULL;
}

const struct format hyperfine_csv_format = {
    .name = "hyperfine-csv",
    .description = "hyperfine's CSV",
    .recognise = recognise,
    .read = read_table,
};
