#include "ghc-perf/history/notes/notes.h"

#include <time.h>

#include "ghc-perf/base/number.h"
#include "ghc-perf/base/random.h"

/* fast-import commits to a branch, but writes no ref for one that is reset before the end. */
#define UNWRITTEN_REF "refs/ghc-perf/unwritten"

const char *const notes_refs[NOTES_KINDS] = {
    [KIND_RECORDS] = NOTES_WHOLE, [KIND_LINES] = NOTES_LINES};

void notes_tips_read(struct notes_tips *tips, const struct repository *repository)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        tips->of[kind] = git_ref_value(repository, notes_refs[kind]);
}

bool notes_tips_equal(const struct notes_tips *a, const struct notes_tips *b)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        if (!equal_or_null(a->of[kind], b->of[kind]))
            return false;
    return true;
}

void notes_tips_deinit(struct notes_tips *tips)
{
    for (size_t kind = 0; kind < NOTES_KINDS; kind++)
        free(TAKE(tips->of[kind]));
}

static struct error *start_reading(struct note_reader *reader, const struct repository *repository,
                                   struct span blobs)
{
    if (!blobs.length)
        return NULL;
    return git_open(repository, GIT_WORDS("cat-file", "--batch=%(objectsize)", "--buffer"), blobs,
                    &reader->process);
}

struct error *note_reader_open_blobs(struct note_reader *reader,
                                     const struct repository *repository, struct span blobs)
{
    *reader = (struct note_reader){0};
    for (struct span rest = blobs, line; span_line(&rest, &line);)
        ARRAY_PUSH(reader->places, (uint32_t)reader->places.count);
    return start_reading(reader, repository, blobs);
}

struct error *note_reader_open(struct note_reader *reader, const struct repository *repository,
                               const char *ref, const struct commits *commits, const bool *wanted,
                               bool newest_first)
{
    AUTO_STRBUF(listing);
    AUTO_STRBUF(names);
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
        if (blobs[place].length && (!wanted || wanted[place])) {
            ARRAY_PUSH(reader->places, place);
            strbuf_printf(&names, "%.*s\n", SPAN_ARG(blobs[place]));
        }
    }
    return start_reading(reader, repository, strbuf_span(&names));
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
    TRY(note_reader_open(&reader, repository, ref, &one, NULL, false));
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

/* A note's path is its commit's name, with a slash after each of the first few pairs of digits. */
static char *commit_of_path(struct span path)
{
    enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64 };
    struct strbuf id = {0};
    for (struct span part; span_split(&path, "/", &part);)
        strbuf_add(&id, part);
    size_t digits = strspn(strbuf_text(&id), "0123456789abcdef");
    if (digits == id.length && (digits == SHA1_DIGITS || digits == SHA256_DIGITS))
        return strbuf_take(&id);
    strbuf_deinit(&id);
    return NULL;
}

struct error *note_list_load(struct note_list *list, const struct repository *repository,
                             const char *tip)
{
    AUTO_STRBUF(listing);
    TRY(GIT(repository, &listing, "ls-tree", "-r", "--full-tree", tip));
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);) {
        struct span mode;
        struct span blob;
        if (!span_split(&line, " blob ", &mode) || !span_split(&line, "\t", &blob))
            continue;
        AUTO_FREE char *id = commit_of_path(line);
        if (id && interner_add(&list->commits, span_of(id)) == list->blobs.count)
            strvec_adopt(&list->blobs, span_dup(blob));
    }
    return NULL;
}

void note_list_deinit(struct note_list *list)
{
    interner_deinit(&list->commits);
    strvec_deinit(&list->blobs);
}

const char *note_list_blob(const struct note_list *list, const char *id)
{
    uint32_t place = interner_find(&list->commits, span_of(id));
    return place == NOT_INTERNED ? "" : list->blobs.items[place];
}

/* git deepens the paths as notes grow in number, and would join two notes of one commit. */
static void remove_at_any_depth(struct strbuf *edits, const char *id)
{
    enum { DEEPEST = 4 };
    for (size_t depth = 0; depth <= DEEPEST; depth++) {
        strbuf_puts(edits, "D ");
        for (size_t level = 0; level < depth; level++)
            strbuf_printf(edits, "%.2s/", id + 2 * level);
        strbuf_printf(edits, "%s\n", id + 2 * depth);
    }
}

void notes_edit_blob(struct strbuf *edits, const char *id, const char *blob)
{
    remove_at_any_depth(edits, id);
    if (*blob)
        strbuf_printf(edits, "M 100644 %s %.2s/%s\n", blob, id, id + 2);
}

void notes_edit_text(struct strbuf *edits, const char *id, struct span text)
{
    notes_edit_blob(edits, id, text.length ? "inline" : "");
    if (!text.length)
        return;
    strbuf_printf(edits, "data %zu\n", text.length);
    strbuf_add(edits, text);
    strbuf_putc(edits, '\n');
}

/* A CI machine often has no identity set. */
static char *committer(const struct repository *repository)
{
    char *known = GIT_VALUE(repository, "var", "GIT_COMMITTER_IDENT");
    return known ? known
                 : xasprintf("ghc-perf <ghc-perf@localhost> %jd +0000", (intmax_t)time(NULL));
}

struct error *notes_commit(const struct repository *repository, const char *parent,
                           const char *merged, struct span edits, char **tip)
{
    AUTO_STRBUF(stream);
    AUTO_STRBUF(answer);
    AUTO_FREE char *identity = committer(repository);
    /* Otherwise two clones that add equal lines in one second could make one and the same commit.
     */
    AUTO_FREE char *unique = random_id();
    strbuf_printf(&stream, "commit " UNWRITTEN_REF "\nmark :1\ncommitter %s\n", identity);
    strbuf_printf(&stream, "data <<END\nNotes %s by ghc-perf (%s)\nEND\n",
                  merged ? "merged" : "added", unique);
    if (parent)
        strbuf_printf(&stream, "from %s\n", parent);
    if (merged)
        strbuf_printf(&stream, "merge %s\n", merged);
    strbuf_add(&stream, edits);
    strbuf_puts(&stream, "\nget-mark :1\nreset " UNWRITTEN_REF "\n\n");
    TRY(git_run(repository, GIT_WORDS("fast-import", "--quiet"), strbuf_span(&stream), &answer));
    *tip = span_dup(span_trim(strbuf_span(&answer)));
    return NULL;
}
