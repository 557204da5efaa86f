#include "results/profile/format1_names.h"

#include <ctype.h>

/* If *TEXT is PREFIX, something and SUFFIX, leaves only what lies between them. */
static bool unwrap(struct span *text, const char *prefix, const char *suffix)
{
    struct span inside = *text;
    if (!span_eat(&inside, prefix) || !span_ends(inside, suffix))
        return false;
    *text = span_head(inside, inside.length - strlen(suffix));
    return true;
}

/* Takes " (FILE:LINE)" off the end of *TEXT. */
static struct place take_place(struct span *text)
{
    const char *start = span_find(*text, " (");
    if (!start)
        return (struct place){0};
    struct span suffix = span_between(start, span_end(*text));
    if (!unwrap(&suffix, " (", ")"))
        return (struct place){0};
    struct place place = place_parse(suffix);
    if (place.file)
        *text = span_between(text->data, start);
    return place;
}

static bool is_identifier_byte(unsigned char byte)
{
    return isalnum(byte) || byte == '_' || byte == '\'' || !isascii(byte);
}

/* The Haskell module with which TEXT starts, if a dot and a name follow it; otherwise empty. */
static struct span leading_module(struct span text)
{
    size_t length = 0;
    size_t at = 0;
    while (at < text.length && isupper((unsigned char)text.data[at])) {
        while (at < text.length && is_identifier_byte((unsigned char)text.data[at]))
            at++;
        if (at + 1 >= text.length || text.data[at] != '.')
            break;
        length = at++;
    }
    return span_head(text, length);
}

static uint64_t parse_hexadecimal(struct span digits)
{
    AUTO_FREE char *text = span_dup(digits);
    return strtoull(text, NULL, 16);
}

/* Decodes "Main.step" or "Main.<local+0x4093e5>". */
static void decode_haskell(struct frame *frame, struct span text, struct span module)
{
    struct span name = span_skip(text, module.length + strlen("."));
    frame->kind = FRAME_HASKELL;
    frame->module = span_dup(module);
    if (unwrap(&name, "<local+0x", ">"))
        frame->address = parse_hexadecimal(name);
    else
        frame->name = span_dup(name);
}

/* Decodes what stands between the brackets of "[libc.so.6+0x27180]" and its like. */
static void decode_unnamed(struct frame *frame, struct span text)
{
    struct span file = text;
    if (span_eat(&file, "Haskell code in "))
        frame->kind = FRAME_HASKELL;
    else if (span_split(&text, "+0x", &file) && text.data)
        frame->address = parse_hexadecimal(text);
    frame->package = span_dup(file);
}

struct frame format1_frame(const char *whole)
{
    for (unsigned kind = 0; kind < FRAME_KINDS; kind++)
        if (equal_or_null(whole, frame_marker_text(kind)))
            return (struct frame){.kind = kind};

    struct span text = span_of(whole);
    struct frame frame = {.kind = FRAME_NATIVE, .place = take_place(&text)};
    frame.shows_place = frame.place.file != NULL;
    struct span module = leading_module(text);
    if (module.length) {
        decode_haskell(&frame, text, module);
    } else if (unwrap(&text, "[", "]")) {
        decode_unnamed(&frame, text);
    } else {
        frame.name = span_dup(text);
        if (span_starts(text, "stg_"))
            frame.kind = FRAME_RUNTIME;
    }
    return frame;
}

struct source_line format1_source_line(const char *text)
{
    static const char separator[] = " in ";
    /* The file's name and the function's text may hold the separator too. */
    for (const char *at = strstr(text, separator); at; at = strstr(at + 1, separator)) {
        struct place place = place_parse(span_between(text, at));
        if (place.file)
            return (struct source_line){place, xstrdup(at + strlen(separator))};
    }
    return (struct source_line){0};
}
