#include "ghc-perf/history/notes.h"

#include "ghc-perf/base/number.h"

struct error *note_reader_open(struct note_reader *reader, const struct repository *repository,
                               const char *ref, const struct commits *commits, bool newest_first)
{
    AUTO_STRBUF(listing);
    AUTO_STRBUF(wanted);
    *reader = (struct note_reader){0};
    TRY(GIT(repository, &listing, "notes", "--ref", ref, "list"));
    AUTO_FREE struct span *blobs = xcalloc(commits->count, sizeof *blobs);
    struct span line;
    struct span blob;
    for (struct span rest = strbuf_span(&listing); span_line(&rest, &line);) {
        uint32_t place = span_split(&line, " ", &blob) && line.data
                             ? interner_find(&commits->ids, line)
                             : NOT_INTERNED;
        if (place != NOT_INTERNED)
            blobs[place] = blob;
    }
    for (uint32_t i = 0; i < commits->count; i++) {
        uint32_t place = newest_first ? (uint32_t)commits->count - 1 - i : i;
        if (blobs[place].length) {
            ARRAY_PUSH(reader->places, place);
            strbuf_printf(&wanted, "%.*s\n", SPAN_ARG(blobs[place]));
        }
    }
    return wanted.length ? git_open(repository->top,
                                    GIT_WORDS("cat-file", "--batch=%(objectsize)", "--buffer"),
                                    strbuf_span(&wanted), &reader->process)
                         : NULL;
}

struct error *note_reader_next(struct note_reader *reader, uint32_t *place)
{
    char header[128];
    uint64_t size = 0;
    *place = NO_COMMIT;
    if (reader->next == reader->places.count)
        return NULL;
    FILE *stream = reader->process.output;
    bool sized =
        fgets(header, sizeof header, stream) && natural_parse(span_trim(span_of(header)), &size);
    strbuf_resize(&reader->note, 0);
    if (!sized || fread(strbuf_reserve(&reader->note, size + 1), 1, size + 1, stream) != size + 1)
        return error_first(
            subprocess_close(&reader->process),
            error_new("a note is missing from the repository; check it with 'git fsck'"));
    strbuf_resize(&reader->note, size);
    *place = reader->places.items[reader->next++];
    return NULL;
}

void note_reader_close(struct note_reader *reader)
{
    failed(subprocess_close(&reader->process)); /* it may have had more to say */
    free(reader->places.items);
    strbuf_deinit(&reader->note);
    *reader = (struct note_reader){0};
}

struct error *note_read(const struct repository *repository, const char *ref, const char *id,
                        struct strbuf *out)
{
    AUTO_COMMITS(one);
    AUTO_FREE char *blob = GIT_VALUE(repository, "notes", "--ref", ref, "list", id);
    if (blob)
        return GIT(repository, out, "cat-file", "blob", blob);
    /* That also fails where there is no note, so ask in a way that tells the two apart. */
    AUTO(note_reader_close) struct note_reader reader = {0};
    uint32_t place;
    interner_add(&one.ids, span_of(id));
    one.count = 1;
    TRY(note_reader_open(&reader, repository, ref, &one, false));
    TRY(note_reader_next(&reader, &place));
    strbuf_add(out, strbuf_span(&reader.note));
    return NULL;
}

void note_add_lines(struct strbuf *note, struct span text)
{
    strbuf_puts(note, note->length && !span_ends(strbuf_span(note), "\n") ? "\n" : "");
    strbuf_add(note, text);
    strbuf_puts(note, span_ends(text, "\n") ? "" : "\n");
}

struct error *note_write(const struct repository *repository, const char *ref, const char *id,
                         struct span text)
{
    AUTO_STRBUF(blob);
    if (!text.length)
        return NULL;
    TRY(git_run(repository->top, GIT_WORDS("hash-object", "-w", "--stdin"), text, &blob));
    strbuf_resize(&blob, span_trim(strbuf_span(&blob)).length);
    return GIT(repository, NULL, "notes", "--ref", ref, "add", "-f", "-C", strbuf_text(&blob), id);
}
