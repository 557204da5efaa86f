#include "results/profile/rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "ghc-perf/results/label.h"

const char *const row_kind_names[ROW_KINDS] = {
    [BY_GC_PHASE] = "gc phase", [BY_MODULE] = "module",    [BY_PACKAGE] = "package",
    [BY_LINE] = "line",         [ROW_QUALITY] = "quality", [ROW_ACTIVITY] = "activity",
    [ROW_STACK] = "stack",      [ROW_DURING] = "during",   [ROW_AT] = "at",
    [ROW_FRAME] = "frame",      [ROW_EVENT_NAME] = "name", [ROW_TOTAL] = "total",
    [ROW_COUNT] = "rows",       [BY_PROGRAM] = "program",
};

const char *const quality_names[QUALITIES] = {
    [QUALITY_SAMPLES] = "samples",       [QUALITY_LOST] = "lost samples",
    [QUALITY_HELD] = "held seconds",     [QUALITY_UNNAMED] = "unnamed",
    [QUALITY_UNSAMPLED] = "unsampled",   [QUALITY_OTHER_PROGRAMS] = "other programs",
    [QUALITY_IN_HASKELL] = "in Haskell", [QUALITY_WALKED] = "walked",
    [QUALITY_CAPPED] = "capped",         [QUALITY_SQUARED_WEIGHTS] = "squared weights",
};

static const char *const frame_kind_names[FRAME_KINDS] = {
    [FRAME_NATIVE] = "native",
    [FRAME_HASKELL] = "haskell",
    [FRAME_RUNTIME] = "runtime",
    [FRAME_THREAD] = "thread",
    [FRAME_WAIT] = "wait",
    [FRAME_KERNEL] = "kernel",
    [FRAME_OUT_OF_HEAP] = "out-of-heap",
    [FRAME_THUNKS] = "thunks",
    [FRAME_TRUNCATED] = "truncated",
    [FRAME_HASKELL_CALLERS] = "haskell-callers",
    [FRAME_UNKNOWN] = "unknown",
    [FRAME_UNLISTED] = "unlisted",
};

/* A known function is stored by its name, and an unknown origin not at all. */
static const char *const origin_kind_names[ORIGIN_KINDS] = {
    [ORIGIN_INVENTED] = "invented",
    [ORIGIN_NONE] = "none",
    [ORIGIN_LIBRARY] = "library",
};

static int compare_stack_rows(const void *a, const void *b)
{
    const struct stack_row *left = a;
    const struct stack_row *right = b;
    if (left->activity != right->activity)
        return left->activity < right->activity ? -1 : 1;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return strcmp(left->frames, right->frames);
}

void stack_rows_sort(struct stack_rows *stacks)
{
    if (stacks->count)
        qsort(stacks->items, stacks->count, sizeof *stacks->items, compare_stack_rows);
}

/* With the 32 bits of span_hash, a large profile would have collisions. */
struct stack_id stack_id_of(const char *frames)
{
    uint64_t hash = span_fnv_hash(EMPTY_FNV_HASH, span_of(frames));
    struct stack_id id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64, hash);
    return id;
}

char *stack_row_key(const struct stack_row *row)
{
    struct stack_id id = stack_id_of(row->frames);
    return xasprintf("%s" LABEL_SEPARATOR "%s", activity_name(row->activity), id.text);
}

/* Adds the part KEY=VALUE, unless VALUE is NULL. */
static void add_field(struct strbuf *label, const char *key, const char *value)
{
    if (!value)
        return;
    AUTO_FREE char *part = xasprintf("%s=%s", key, value);
    label_add_part(label, part);
}

static void add_place_field(struct strbuf *label, const char *key, struct place place)
{
    AUTO_FREE char *text = place.file ? place_text(place) : NULL;
    add_field(label, key, text);
}

void frame_row_encode(struct strbuf *label, const char *text, const struct frame *frame)
{
    label_encode_part(label, span_of(text));
    add_field(label, "kind", frame_kind_names[frame->kind]);
    /* Most native functions have their name as their text, and C++ names are long. */
    if (!frame->name)
        label_add_part(label, "unnamed");
    else if (!equal(frame->name, text))
        add_field(label, "name", frame->name);
    add_field(label, "module", frame->module);
    add_field(label, "package", frame->package);
    if (frame->address)
        strbuf_printf(label, LABEL_SEPARATOR "address=0x%" PRIx64, frame->address);
    add_place_field(label, "place", frame->place);
    add_field(label, "origin", origin_kind_names[frame->origin.kind]);
    add_field(label, "source name", frame->origin.name);
    if (!equal_or_null(frame->origin.module, frame->module))
        add_field(label, "source module", frame->origin.module);
    add_place_field(label, "source place", frame->origin.place);
}

static void replace_text(char **field, struct span value)
{
    free(*field);
    *field = span_dup(value);
}

static void decode_origin_field(struct origin *origin, struct span value)
{
    if (span_eat(&value, "origin=")) {
        for (unsigned kind = 0; kind < ORIGIN_KINDS; kind++)
            if (origin_kind_names[kind] && span_is(value, origin_kind_names[kind]))
                origin->kind = kind;
    } else if (span_eat(&value, "source name=")) {
        replace_text(&origin->name, value);
    } else if (span_eat(&value, "source module=")) {
        replace_text(&origin->module, value);
    } else if (span_eat(&value, "source place=")) {
        place_deinit(&origin->place);
        origin->place = place_parse(value);
    }
}

/* A field or a kind that only a later release knows is passed over. */
static void decode_field(struct frame *frame, const char *part)
{
    struct span value = span_of(part);
    if (span_is(value, "unnamed")) {
        free(TAKE(frame->name));
    } else if (span_eat(&value, "kind=")) {
        for (unsigned kind = 0; kind < FRAME_KINDS; kind++)
            if (span_is(value, frame_kind_names[kind]))
                frame->kind = kind;
    } else if (span_eat(&value, "name=")) {
        replace_text(&frame->name, value);
    } else if (span_eat(&value, "module=")) {
        replace_text(&frame->module, value);
    } else if (span_eat(&value, "package=")) {
        replace_text(&frame->package, value);
    } else if (span_eat(&value, "address=")) {
        frame->address = strtoull(value.data, NULL, 16);
    } else if (span_eat(&value, "place=")) {
        place_deinit(&frame->place);
        frame->place = place_parse(value);
    } else {
        decode_origin_field(&frame->origin, value);
    }
}

void frame_row_decode(struct frame_table *table, const char *details)
{
    struct span rest = span_of(details);
    struct span part = rest;
    span_split(&rest, LABEL_SEPARATOR, &part);
    AUTO_FREE char *text = label_decoded(part);
    AUTO(frame_deinit) struct frame frame = {.name = xstrdup(text)};
    while (span_split(&rest, LABEL_SEPARATOR, &part)) {
        AUTO_FREE char *field = label_decoded(part);
        decode_field(&frame, field);
    }
    if (frame.origin.name && !frame.origin.module)
        frame.origin.module = xstrdup_or_null(frame.module);
    if (frame.origin.name && frame.origin.module)
        frame.origin.kind = ORIGIN_SOURCE;
    AUTO_FREE char *text_without_place = frame_text_without_place(&frame);
    frame.shows_place = !equal(text, text_without_place);
    frame_table_add(table, text, &frame);
}
