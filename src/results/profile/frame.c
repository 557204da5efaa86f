#include "ghc-perf/results/profile/frame.h"

#include <inttypes.h>
#include <limits.h>

#include "ghc-perf/base/number.h"

bool place_equal(struct place a, struct place b)
{
    return a.line == b.line && equal_or_null(a.file, b.file);
}

struct place place_copy(struct place place)
{
    return (struct place){xstrdup_or_null(place.file), place.line};
}

char *place_text(struct place place)
{
    return xasprintf("%s:%u", place.file, place.line);
}

struct place place_parse(struct span text)
{
    const char *colon = memrchr(text.data, ':', text.length);
    uint64_t line;
    if (!colon || colon == text.data)
        return (struct place){0};
    if (!natural_parse(span_between(colon + 1, span_end(text)), &line) || !line || line > INT_MAX)
        return (struct place){0};
    return (struct place){span_dup(span_between(text.data, colon)), (unsigned)line};
}

void place_deinit(struct place *place)
{
    free(place->file);
    *place = (struct place){0};
}

void origin_deinit(struct origin *origin)
{
    free(origin->module);
    free(origin->name);
    place_deinit(&origin->place);
    *origin = (struct origin){0};
}

void frame_deinit(struct frame *frame)
{
    origin_deinit(&frame->origin);
    free(frame->name);
    free(frame->module);
    free(frame->package);
    place_deinit(&frame->place);
    *frame = (struct frame){0};
}

bool frame_is_local(const struct frame *frame)
{
    return frame->module && !frame->name;
}

bool frame_stands_for_callers(const struct frame *frame)
{
    return frame->kind == FRAME_TRUNCATED || frame->kind == FRAME_HASKELL_CALLERS ||
           frame->kind == FRAME_UNKNOWN;
}

const char *frame_marker_text(enum frame_kind kind)
{
    static const char *const texts[FRAME_KINDS] = {
        [FRAME_KERNEL] = "[kernel]",       [FRAME_OUT_OF_HEAP] = "[out of heap]",
        [FRAME_TRUNCATED] = "[truncated]", [FRAME_HASKELL_CALLERS] = "[unknown Haskell callers]",
        [FRAME_UNKNOWN] = "[unknown]",     [FRAME_THUNKS] = "[thunks that hold its values]",
        [FRAME_UNLISTED] = "[unlisted]",
    };
    return texts[kind];
}

/* These texts are also parts of stored labels, so their forms must not change. */
char *frame_text_without_place(const struct frame *frame)
{
    if (frame_marker_text(frame->kind))
        return xstrdup(frame_marker_text(frame->kind));
    if (frame_is_local(frame))
        return xasprintf("%s.<local+0x%" PRIx64 ">", frame->module, frame->address);
    if (frame->module)
        return xasprintf("%s.%s", frame->module, frame->name);
    if (frame->name)
        return xstrdup(frame->name);
    if (!frame->package)
        return xstrdup(frame_marker_text(FRAME_UNKNOWN));
    if (frame->kind == FRAME_HASKELL)
        return xasprintf("[Haskell code in %s]", frame->package);
    if (frame->address)
        return xasprintf("[%s+0x%" PRIx64 "]", frame->package, frame->address);
    /* The kernel's own mappings, such as [vdso], have their brackets already. */
    return frame->package[0] == '[' ? xstrdup(frame->package) : xasprintf("[%s]", frame->package);
}

char *frame_text(const struct frame *frame)
{
    AUTO_FREE char *text = frame_text_without_place(frame);
    if (frame->shows_place && frame->place.file)
        return xasprintf("%s (%s:%u)", text, frame->place.file, frame->place.line);
    return TAKE(text);
}

char *frame_text_across_builds(const struct frame *frame, bool by_origin)
{
    enum origin_kind kind = frame->origin.kind;
    if (by_origin && kind == ORIGIN_SOURCE)
        return xasprintf("%s.%s", frame->origin.module, frame->origin.name);
    bool has_passing_name = frame->module && kind != ORIGIN_UNKNOWN && kind != ORIGIN_SOURCE;
    if (frame_is_local(frame) || has_passing_name)
        return xasprintf("%s.<local>", frame->module);
    struct frame anywhere = *frame;
    anywhere.address = 0;
    return frame_text(&anywhere);
}

struct frame frame_by_origin(const struct frame *frame)
{
    if (frame->origin.kind != ORIGIN_SOURCE)
        return *frame;
    return (struct frame){
        .kind = frame->kind,
        .name = frame->origin.name,
        .module = frame->origin.module,
        .package = frame->package,
        .place = frame->origin.place,
        .shows_place = true,
        .origin = frame->origin,
    };
}

void frame_table_deinit(struct frame_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        frame_deinit(&table->items[i]);
    free(table->items);
    interner_deinit(&table->texts);
    *table = (struct frame_table){0};
}

uint32_t frame_table_add(struct frame_table *table, const char *text, const struct frame *frame)
{
    uint32_t id = interner_add(&table->texts, span_of(text));
    if (id == table->count) {
        struct frame copy = *frame;
        copy.name = xstrdup_or_null(frame->name);
        copy.module = xstrdup_or_null(frame->module);
        copy.package = xstrdup_or_null(frame->package);
        copy.place = place_copy(frame->place);
        copy.origin.module = xstrdup_or_null(frame->origin.module);
        copy.origin.name = xstrdup_or_null(frame->origin.name);
        copy.origin.place = place_copy(frame->origin.place);
        ARRAY_PUSH(*table, copy);
        return id;
    }
    struct frame *known = &table->items[id];
    if (!equal_or_null(known->package, frame->package))
        free(TAKE(known->package));
    if (!place_equal(known->place, frame->place))
        place_deinit(&known->place);
    if (!place_equal(known->origin.place, frame->origin.place))
        place_deinit(&known->origin.place);
    if (!equal_or_null(known->origin.module, frame->origin.module) ||
        !equal_or_null(known->origin.name, frame->origin.name))
        origin_deinit(&known->origin);
    return id;
}
