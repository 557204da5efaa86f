/* Finds out which commits of a list are measured or broken, without decoding their results. */
#include "ghc-perf/history/notes/records.h"
#include "history/notes/record.h"
#include "history/notes/refs.h"

static enum commit_state state_by_lines(struct span note, struct note_scope scope)
{
    struct note_line line;
    return note_line_next(&note, scope, &line) ? COMMIT_MEASURED : COMMIT_UNMEASURED;
}

/* HAS_LINES says whether the commit's other note has lines in SCOPE. */
static enum commit_state state_by_records(struct span note, struct note_scope scope,
                                          const char *tree, bool has_lines)
{
    bool has_copies = false;
    bool is_broken = false;
    for (struct span line; record_next_line(&note, &line);) {
        AUTO_RECORD(record);
        if (failed(record_parse(&record, line)) || !record_is_in_scope(&record, scope))
            continue;
        if (record_is_copy(&record, tree))
            has_copies = true;
        else if (*record.broken)
            is_broken = true;
        else
            return COMMIT_MEASURED;
    }
    /* If git copied the records from other code, it copied the lines too. */
    if (has_lines && !has_copies)
        return COMMIT_MEASURED;
    return is_broken ? COMMIT_BROKEN : COMMIT_UNMEASURED;
}

/* Updates STATES from the notes of one kind. The lines must be surveyed before the records. */
static struct error *survey_ref(const struct repository *repository, const struct commits *commits,
                                struct note_scope scope, enum notes_kind kind,
                                enum commit_state *states)
{
    AUTO(note_reader_close) struct note_reader reader = {0};
    TRY(note_reader_open(&reader, repository, notes_refs[kind], commits, NULL, false));
    for (;;) {
        uint32_t index;
        TRY(note_reader_next(&reader, &index));
        if (index == NO_COMMIT)
            return NULL;
        struct span note = strbuf_span(&reader.note);
        if (kind == KIND_LINES) {
            states[index] = state_by_lines(note, scope);
        } else {
            bool has_lines = states[index] == COMMIT_MEASURED;
            states[index] = state_by_records(note, scope, commits->items[index].tree, has_lines);
        }
    }
}

struct error *records_survey(const struct repository *repository, const struct commits *commits,
                             struct note_scope scope, enum commit_state **states)
{
    AUTO_FREE enum commit_state *found = xcalloc(commits->count, sizeof *found);
    TRY(survey_ref(repository, commits, scope, KIND_LINES, found));
    TRY(survey_ref(repository, commits, scope, KIND_RECORDS, found));
    *states = TAKE(found);
    return NULL;
}
