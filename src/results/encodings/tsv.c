/* Results as lines of a label, a tab and a number, which is the only form that nofib-compare reads.
 */
#include "ghc-perf/base/system/atomic_file.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/results/encodings/encoding.h"

static struct error *read_line(struct span line, struct results *results)
{
    struct span label;
    struct number value;
    span_split(&line, "\t", &label);
    if (!line.data || !number_parse(span_trim(line), &value))
        return error_new("expected a label, a tab and a number");
    results_add(results, results_foreign_label(results, label), value);
    return NULL;
}

struct error *tsv_read(struct source_file *source, struct results *results)
{
    struct span rest = source->text;
    struct span line;
    while (span_line(&rest, &line))
        if (span_trim(line).length)
            TRY(source_file_error(source, line.data, read_line(line, results)));
    return NULL;
}

void tsv_write(const struct results *results, FILE *out)
{
    char number[NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < results->samples.count; i++) {
        const struct sample *sample = &results->samples.items[i];
        fputs_unlocked(sample_label(results, sample)->text, out);
        fputc_unlocked('\t', out);
        fputs_unlocked(number_format(sample_number(sample), number).data, out);
        fputc_unlocked('\n', out);
    }
}

struct error *tsv_save(const char *path, const struct results *results)
{
    AUTO(atomic_file_deinit) struct atomic_file file = {0};
    TRY(atomic_file_open(path, &file));
    tsv_write(results, file.stream);
    return atomic_file_commit(&file, true);
}

struct error *tsv_load(const char *path, struct results *results)
{
    AUTO_STRBUF(text);
    TRY(file_read(path, &text));
    return tsv_read(&(struct source_file){.path = path, .text = strbuf_span(&text)}, results);
}
