/*
 * Writes a profile as rows of results. The rows come in the order into which load.c sorts them,
 * so that a reader which goes by their order lists things of equal weight as we do.
 */
#include <math.h>

#include "ghc-perf/base/strvec.h"
#include "ghc-perf/results/label.h"
#include "results/profile/rows.h"

struct writer {
    const struct profile *profile;
    const char *benchmark;
    struct results *results;
};

/* Sums of sampling periods are whole nanoseconds, so any further digits are rounding errors. */
static double rounded(double weight)
{
    return round(weight * 1e9) / 1e9;
}

/* DETAILS are encoded already. They may be NULL. */
static void write_row(const struct writer *writer, unsigned kind, const char *details, double value)
{
    AUTO_STRBUF(path);
    strbuf_printf(&path, PATH_PROFILE LABEL_SEPARATOR "%s%s", profile_unit(writer->profile)->path,
                  row_kind_names[kind]);
    if (details)
        strbuf_list(&path, LABEL_SEPARATOR, details);
    uint32_t label = results_label_of(writer->results, writer->benchmark, path.data, NULL);
    results_add(writer->results, label, number_real(value));
}

static void write_named_row(const struct writer *writer, unsigned kind, const char *name,
                            double value)
{
    AUTO_STRBUF(details);
    label_encode_part(&details, span_of(name));
    write_row(writer, kind, strbuf_text(&details), rounded(value));
}

static char *encode_frames(const struct profile *profile, struct stack stack)
{
    struct strbuf text = {0};
    label_encode_part(&text, span_of(profile_frame_text(profile, stack.frames[0])));
    for (size_t i = 1; i < stack.depth; i++)
        label_add_part(&text, profile_frame_text(profile, stack.frames[i]));
    return strbuf_take(&text);
}

/* This row comes first, so that even a file that was cut short shows that stacks are missing. */
static void write_total(const struct writer *writer)
{
    double total = 0;
    for (size_t i = 0; i < profile_stack_count(writer->profile); i++)
        total += rounded(profile_stack(writer->profile, i).weight);
    write_row(writer, ROW_TOTAL, NULL, rounded(total));
}

static void write_stacks(const struct writer *writer)
{
    const struct profile *profile = writer->profile;
    AUTO_STRVEC(texts);
    struct stack_rows rows = {0};
    double totals[ACTIVITIES] = {0};
    for (size_t i = 0; i < profile_stack_count(profile); i++) {
        struct stack stack = profile_stack(profile, i);
        strvec_adopt(&texts, encode_frames(profile, stack));
        ARRAY_PUSH(rows, (struct stack_row){texts.items[i], stack.activity, rounded(stack.weight)});
        totals[stack.activity] += stack.weight;
    }
    stack_rows_sort(&rows);

    for (size_t i = 0; i < rows.count; i++) {
        const struct stack_row *row = &rows.items[i];
        bool opens_activity = i == 0 || row->activity != rows.items[i - 1].activity;
        if (profile->has_activities && opens_activity && totals[row->activity] > 0)
            write_named_row(writer, ROW_ACTIVITY, activity_name(row->activity),
                            totals[row->activity]);
        write_row(writer, ROW_STACK, row->frames, row->weight);
    }
    for (size_t i = 0; profile->has_activities && i < rows.count; i++) {
        AUTO_FREE char *key = stack_row_key(&rows.items[i]);
        write_row(writer, ROW_DURING, key, rows.items[i].weight);
    }
    free(rows.items);
}

static void write_stack_lines(const struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (size_t i = 0; i < profile_stack_line_count(profile); i++) {
        struct stack_line part = profile_stack_line(profile, i);
        struct stack stack = profile_stack(profile, part.stack);
        AUTO_FREE char *frames = encode_frames(profile, stack);
        enum activity activity = profile->has_activities ? stack.activity : ACTIVITY_UNKNOWN;
        AUTO_FREE char *key = stack_row_key(&(struct stack_row){frames, activity});
        AUTO_FREE char *place = place_text(profile->lines.items[part.line].place);
        AUTO_STRBUF(details);
        strbuf_puts(&details, key);
        label_add_part(&details, place);
        write_row(writer, ROW_AT, details.data, rounded(part.weight));
    }
}

static void write_breakdown(const struct writer *writer, enum breakdown breakdown)
{
    const struct tally *tally = &writer->profile->breakdowns[breakdown];
    AUTO_FREE uint32_t *order = tally_order_by_name(tally);
    for (size_t i = 0; i < tally->weights.count; i++)
        write_named_row(writer, breakdown, interner_text(&tally->names, order[i]),
                        tally->weights.items[order[i]]);
}

static void write_frames(const struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        AUTO_STRBUF(details);
        frame_row_encode(&details, profile_frame_text(profile, id), profile_frame(profile, id));
        write_row(writer, ROW_FRAME, details.data, 1);
    }
}

void profile_save(const struct profile *profile, const char *benchmark, struct results *results)
{
    struct writer writer = {profile, benchmark, results};
    size_t rows_before = results->samples.count;
    write_total(&writer);
    write_stacks(&writer);
    for (unsigned breakdown = 0; breakdown < BREAKDOWNS; breakdown++)
        write_breakdown(&writer, breakdown);
    for (unsigned quality = 0; quality < QUALITIES; quality++)
        if (profile->has_quality[quality])
            write_named_row(&writer, ROW_QUALITY, quality_names[quality],
                            profile->quality[quality]);
    write_stack_lines(&writer);
    write_frames(&writer);
    if (profile->event)
        write_named_row(&writer, ROW_EVENT_NAME, profile->event, 1);
    write_row(&writer, ROW_COUNT, NULL, (double)(results->samples.count - rows_before + 1));
}
