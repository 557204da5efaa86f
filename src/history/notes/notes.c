#include "ghc-perf/history/notes/notes.h"

#include "ghc-perf/base/number.h"

/* Has git print each of BLOBS as its size on a line, its contents, and a newline. */
static struct error *start_reading(struct note_reader *reader, const struct repository *repository,
                                   struct span blobs)
{
    if (!blobs.length)
        return NULL;
    struct error *error =
        git_open(repository, GIT_WORDS("cat-file", "--batch=%(objectsize)", "--buffer"), blobs,
                 &reader->process);
    if (error)
        note_reader_close(reader);
    return error;
}

struct error *note_reader_open_blobs(struct note_reader *reader,
                                     const struct repository *repository, struct span blobs)
{
    *reader = (struct note_reader){0};
    for (struct span rest = blobs, line; span_line(&rest, &line);)
        ARRAY_PUSH(reader->indexes, (uint32_t)reader->indexes.count);
    return start_reading(reader, repository, blobs);
}

/* Does the work of note_reader_open, which needs nothing of the commits but their IDS. */
static struct error *open_by_ids(struct note_reader *reader, const struct repository *repository,
                                 const char *ref, const struct interner *ids, const bool *wanted,
                                 bool newest_first)
{
    AUTO_STRBUF(listing);
    *reader = (struct note_reader){0};
    TRY(GIT(repository, &listing, "notes", "--ref", ref, "list"));

    /* Each line of the listing is the ID of a note's blob, a space, and the ID of its commit. */
    uint32_t count = (uint32_t)ids->entries.count;
    AUTO_FREE struct span *blobs = xcalloc(count, sizeof *blobs);
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);) {
        struct span blob;
        struct span commit = line;
        if (!span_split(&commit, " ", &blob) || !commit.data)
            continue;
        uint32_t index = interner_find(ids, commit);
        if (index != NOT_INTERNED)
            blobs[index] = blob;
    }

    AUTO_STRBUF(request);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = newest_first ? count - 1 - i : i;
        if (!blobs[index].length || (wanted && !wanted[index]))
            continue;
        ARRAY_PUSH(reader->indexes, index);
        strbuf_printf(&request, "%.*s\n", SPAN_ARG(blobs[index]));
    }
    return start_reading(reader, repository, strbuf_span(&request));
}

struct error *note_reader_open(struct note_reader *reader, const struct repository *repository,
                               const char *ref, const struct commits *commits, const bool *wanted,
                               bool newest_first)
{
    return open_by_ids(reader, repository, ref, &commits->ids, wanted, newest_first);
}

/* Replaces CONTENTS with the next blob that git prints. Returns false if git prints none. */
static bool read_blob(FILE *stream, struct strbuf *contents)
{
    char header[128];
    uint64_t size;
    strbuf_resize(contents, 0);
    if (!fgets(header, sizeof header, stream) || !natural_parse(span_trim(span_of(header)), &size))
        return false;
    size_t with_newline = size + 1;
    if (fread(strbuf_reserve(contents, with_newline), 1, with_newline, stream) != with_newline)
        return false;
    strbuf_resize(contents, size);
    return true;
}

struct error *note_reader_next(struct note_reader *reader, uint32_t *index)
{
    *index = NO_COMMIT;
    if (reader->next == reader->indexes.count)
        return NULL;
    if (!read_blob(reader->process.output, &reader->note)) {
        TRY(subprocess_close(&reader->process));
        return error_new("a note is missing from the repository; check it with 'git fsck'");
    }
    *index = reader->indexes.items[reader->next++];
    return NULL;
}

void note_reader_close(struct note_reader *reader)
{
    /* git fails if we stop reading before it has printed everything, which does not matter. */
    failed(subprocess_close(&reader->process));
    free(reader->indexes.items);
    strbuf_deinit(&reader->note);
    *reader = (struct note_reader){0};
}

struct error *note_read(const struct repository *repository, const char *ref, const char *id,
                        struct strbuf *out)
{
    AUTO_FREE char *blob = GIT_VALUE(repository, "notes", "--ref", ref, "list", id);
    if (blob)
        return GIT(repository, out, "cat-file", "blob", blob);

    /* Either there is no note, or git really failed. Listing all the notes tells the two apart. */
    AUTO(interner_deinit) struct interner ids = {0};
    AUTO(note_reader_close) struct note_reader reader = {0};
    uint32_t index;
    interner_add(&ids, span_of(id));
    TRY(open_by_ids(&reader, repository, ref, &ids, NULL, false));
    TRY(note_reader_next(&reader, &index));
    strbuf_add(out, strbuf_span(&reader.note));
    return NULL;
}
