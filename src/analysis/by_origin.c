#include "ghc-perf/analysis/by_origin.h"

#include "ghc-perf/base/repeats.h"
#include "ghc-perf/base/strvec.h"

/* SHOWN_FRAMES has, for each frame of STORED, its number in SHOWN. */
static void copy_stacks(struct profile *shown, const struct profile *stored,
                        const uint32_t *shown_frames)
{
    for (size_t i = 0; i < profile_stack_count(stored); i++) {
        struct stack stack = profile_stack(stored, i);
        AUTO_FREE uint64_t *path = xcalloc(stack.depth, sizeof *path);
        size_t depth = 0;
        for (size_t j = 0; j < stack.depth; j++) {
            uint32_t frame = stack.frames[j];
            /* Frames that now have one name may form a recursion. All others are left as stored. */
            if (profile_frame(stored, frame)->origin.kind == ORIGIN_SOURCE)
                depth = push_collapsing(path, depth, shown_frames[frame]);
            else
                path[depth++] = shown_frames[frame];
        }
        AUTO_FREE uint32_t *frames = xcalloc(depth, sizeof *frames);
        for (size_t j = 0; j < depth; j++)
            frames[j] = (uint32_t)path[j];
        profile_add_stack(shown, (struct stack){stack.activity, frames, depth, stack.weight});
    }
}

/* A line names its function by that frame's text. */
static void copy_lines(struct profile *shown, const struct profile *stored)
{
    AUTO(interner_deinit) struct interner texts = {0};
    AUTO_STRVEC(shown_texts);
    for (uint32_t id = 0; stored->lines.count && id < stored->frames.count; id++) {
        AUTO_FREE char *text = frame_text_without_place(profile_frame(stored, id));
        struct frame frame = frame_by_origin(profile_frame(stored, id));
        if (interner_add(&texts, span_of(text)) == shown_texts.count)
            strvec_adopt(&shown_texts, frame_text_without_place(&frame));
    }
    const struct tally *weights = &stored->breakdowns[BY_LINE];
    for (uint32_t i = 0; i < stored->lines.count; i++) {
        struct source_line line = stored->lines.items[i];
        uint32_t known = interner_find(&texts, span_of(or_empty(line.function)));
        if (known < shown_texts.count)
            line.function = shown_texts.items[known];
        AUTO_FREE char *text =
            line.place.file ? source_line_text(&line) : xstrdup(interner_text(&weights->names, i));
        profile_add_line(shown, text, &line, weights->weights.items[i]);
    }
}

void profile_init_by_origin(struct profile *shown, const struct profile *stored)
{
    *shown = (struct profile){
        .unit = stored->unit,
        .event = xstrdup_or_null(stored->event),
        .has_activities = stored->has_activities,
    };
    memcpy(shown->quality, stored->quality, sizeof shown->quality);
    memcpy(shown->has_quality, stored->has_quality, sizeof shown->has_quality);
    AUTO_FREE uint32_t *shown_frames = xcalloc(stored->frames.count, sizeof *shown_frames);
    for (uint32_t id = 0; id < stored->frames.count; id++) {
        struct frame frame = frame_by_origin(profile_frame(stored, id));
        shown_frames[id] =
            frame.origin.kind == ORIGIN_SOURCE
                ? profile_add_frame(shown, &frame)
                : frame_table_add(&shown->frames, profile_frame_text(stored, id), &frame);
    }
    copy_stacks(shown, stored, shown_frames);
    copy_lines(shown, stored);
    for (unsigned breakdown = 0; breakdown < BREAKDOWNS; breakdown++) {
        const struct tally *tally = &stored->breakdowns[breakdown];
        for (uint32_t i = 0; breakdown != BY_LINE && i < tally->weights.count; i++)
            tally_add(&shown->breakdowns[breakdown], interner_span(&tally->names, i),
                      tally->weights.items[i]);
    }
}

bool profile_lacks_origins(const struct profile *profile)
{
    bool has_named_haskell = false;
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (frame->origin.kind != ORIGIN_UNKNOWN)
            return false;
        has_named_haskell = has_named_haskell || (frame->module && frame->name);
    }
    return has_named_haskell;
}
