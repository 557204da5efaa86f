#include "history/notes/refs.h"

#include <time.h>

#include "ghc-perf/base/random.h"

/* fast-import must commit to a branch, but writes no ref for one that is reset before the end. */
#define UNWRITTEN_REF "refs/ghc-perf/unwritten"

const char *const notes_refs[NOTES_KINDS] = {
    [KIND_RECORDS] = NOTES_WHOLE,
    [KIND_LINES] = NOTES_LINES,
};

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

/*
 * A note's path is the ID of its commit, with a slash after each of the first few pairs of digits.
 * Returns that ID for the caller to free, or NULL if PATH is not a note's.
 */
static char *commit_of_path(struct span path)
{
    enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64 };
    AUTO_STRBUF(id);
    for (struct span part; span_split(&path, "/", &part);)
        strbuf_add(&id, part);
    size_t digits = strspn(strbuf_text(&id), "0123456789abcdef");
    bool is_id = digits == id.length && (digits == SHA1_DIGITS || digits == SHA256_DIGITS);
    return is_id ? strbuf_take(&id) : NULL;
}

struct error *note_list_load(struct note_list *list, const struct repository *repository,
                             const char *tip)
{
    AUTO_STRBUF(listing);
    TRY(GIT(repository, &listing, "ls-tree", "-r", "--full-tree", tip));
    /* A file's line is "MODE blob ID", a tab, and its path. */
    for (struct span rest = strbuf_span(&listing), line; span_line(&rest, &line);) {
        struct span mode;
        struct span blob;
        if (!span_split(&line, " blob ", &mode) || !span_split(&line, "\t", &blob))
            continue;
        AUTO_FREE char *id = commit_of_path(line);
        if (!id || interner_has(&list->commits, id))
            continue;
        interner_add(&list->commits, span_of(id));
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
    uint32_t index = interner_find(&list->commits, span_of(id));
    return index == NOT_INTERNED ? "" : list->blobs.items[index];
}

void note_add_lines(struct strbuf *note, struct span text)
{
    if (note->length && !span_ends(strbuf_span(note), "\n"))
        strbuf_putc(note, '\n');
    strbuf_add(note, text);
    if (!span_ends(text, "\n"))
        strbuf_putc(note, '\n');
}

/*
 * git moves notes into deeper folders as they grow in number, and joins two notes of one commit if
 * it finds them at different depths. So the old note is removed from every path that it may have.
 */
static void remove_at_any_depth(struct strbuf *edits, const char *id)
{
    enum { DEEPEST = 4, DIGITS_PER_FOLDER = 2 };
    for (size_t depth = 0; depth <= DEEPEST; depth++) {
        strbuf_puts(edits, "D ");
        for (size_t level = 0; level < depth; level++)
            strbuf_printf(edits, "%.*s/", DIGITS_PER_FOLDER, id + DIGITS_PER_FOLDER * level);
        strbuf_printf(edits, "%s\n", id + DIGITS_PER_FOLDER * depth);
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
    if (!text.length) {
        remove_at_any_depth(edits, id);
        return;
    }
    /* In the place of a blob's ID, "inline" tells fast-import that the contents follow. */
    notes_edit_blob(edits, id, "inline");
    strbuf_printf(edits, "data %zu\n", text.length);
    strbuf_add(edits, text);
    strbuf_putc(edits, '\n');
}

/* The user's name, address and time. A CI machine often has no identity, so it gets ours. */
static char *committer_identity(const struct repository *repository)
{
    char *configured = GIT_VALUE(repository, "var", "GIT_COMMITTER_IDENT");
    if (configured)
        return configured;
    return xasprintf("ghc-perf <ghc-perf@localhost> %jd +0000", (intmax_t)time(NULL));
}

struct error *notes_commit(const struct repository *repository, const char *parent,
                           const char *second_parent, struct span edits, char **tip)
{
    AUTO_FREE char *identity = committer_identity(repository);
    /*
     * The message holds a random word. Without it, two clones that add equal lines in the same
     * second would make the same commit, and a merge would count their samples only once.
     */
    AUTO_FREE char *unique = random_id();

    AUTO_STRBUF(script);
    strbuf_printf(&script, "commit " UNWRITTEN_REF "\nmark :1\ncommitter %s\n", identity);
    strbuf_printf(&script, "data <<END\nNotes %s by ghc-perf (%s)\nEND\n",
                  second_parent ? "merged" : "added", unique);
    if (parent)
        strbuf_printf(&script, "from %s\n", parent);
    if (second_parent)
        strbuf_printf(&script, "merge %s\n", second_parent);
    strbuf_add(&script, edits);
    strbuf_puts(&script, "\nget-mark :1\nreset " UNWRITTEN_REF "\n\n");

    AUTO_STRBUF(out);
    TRY(git_run(repository, GIT_WORDS("fast-import", "--quiet"), strbuf_span(&script), &out));
    *tip = span_dup(span_trim(strbuf_span(&out)));
    return NULL;
}
