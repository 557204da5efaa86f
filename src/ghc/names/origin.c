/* Decides from the marks of a module which function a procedure was made from. */
#include <ctype.h>
#include <limits.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/names/binder.h"
#include "ghc-perf/ghc/names/module_code.h"

/* The label of a declaration such as (low, high) = ... */
#define PATTERN_BINDING "(...)"

/* The marks from FIRST up to, but not including, END. */
struct marks {
    const struct code_mark *first, *end;
};

static struct marks all_marks(const struct module_code *code)
{
    return (struct marks){code->marks.items, code->marks.items + code->marks.count};
}

/* Returns a procedure's start and its return points. */
static struct marks marks_within(const struct module_code *code, const struct code_mark *procedure)
{
    struct marks within = {procedure, procedure + 1};
    while (within.end < all_marks(code).end && !within.end->starts_procedure)
        within.end++;
    return within;
}

/* Returns the marks of the closures that are nested in a top-level BINDING. */
static struct marks marks_nested_in(const struct module_code *code, const struct code_mark *binding)
{
    struct marks nested = {binding, binding};
    for (const struct code_mark *mark = binding; mark-- > code->marks.items;) {
        if (mark->starts_procedure && !mark->is_nested)
            break;
        if (mark->starts_procedure)
            nested.first = mark;
    }
    return nested;
}

/* Returns the top-level binding that holds a nested closure, or NULL. */
static const struct code_mark *holder_of(const struct module_code *code,
                                         const struct code_mark *closure)
{
    for (const struct code_mark *mark = closure; mark < all_marks(code).end; mark++)
        if (mark->starts_procedure && !mark->is_nested)
            return mark;
    return NULL;
}

/* Any character beyond ASCII may be a symbol. */
static bool is_operator_byte(char byte)
{
    return byte && (!isascii(byte) || strchr("!#$%&*+./<=>?@\\^|-~:", byte));
}

/* Returns the length of the operator with which LABEL starts, or 0 if it starts with a word. */
static size_t operator_length(const char *label)
{
    size_t length = 0;
    while (is_operator_byte(label[length]))
        length++;
    if (length > 1 && label[length] && label[length - 1] == '.')
        return length - 1;
    bool starts_word =
        length == 1 ? isalpha((unsigned char)label[1]) : !isascii(label[0]) && label[length];
    return starts_word ? 0 : length;
}

/* Returns the top-level name with which a mark's label starts. An operator may hold dots itself. */
static struct span function_of(const struct code_mark *mark)
{
    struct span label = binder_in_source(span_of(mark->label));
    if (span_starts(label, PATTERN_BINDING))
        return span_head(label, strlen(PATTERN_BINDING));
    size_t length = operator_length(label.data);
    return span_head(label, length ? length : strcspn(label.data, "."));
}

/* Returns the first of MARKS that has a label, or NULL. */
static const struct code_mark *first_labelled(struct marks marks)
{
    for (const struct code_mark *mark = marks.first; mark < marks.end; mark++)
        if (mark->label)
            return mark;
    return NULL;
}

/* A loop with no label of its own was most often lifted out of a local function. */
static const struct code_mark *best_labelled(struct marks marks)
{
    for (const struct code_mark *mark = marks.first; mark < marks.end; mark++)
        if (mark->label && *span_end(function_of(mark)) == '.')
            return mark;
    return first_labelled(marks);
}

/* Of nested closures, the last is the outermost. */
static const struct code_mark *last_labelled(struct marks marks)
{
    for (const struct code_mark *mark = marks.end; mark-- > marks.first;)
        if (mark->label && mark->starts_procedure)
            return mark;
    return first_labelled(marks);
}

/* Returns the first of MARKS whose source is in the module's own function NAME, or NULL. */
static const struct code_mark *labelled_as(const struct module_code *code, struct marks marks,
                                           struct span name)
{
    for (const struct code_mark *mark = marks.first; mark < marks.end; mark++)
        if (mark->label && span_equal(function_of(mark), name) &&
            equal_or_null(mark->source_module, code->module))
            return mark;
    return NULL;
}

/* Returns the first of MARKS whose source is in a local function NAME of some other, or NULL. */
static const struct code_mark *labelled_as_local(struct marks marks, struct span name)
{
    for (const struct code_mark *mark = marks.first; mark < marks.end; mark++) {
        if (!mark->label)
            continue;
        struct span rest = span_of(span_end(function_of(mark)));
        struct span part;
        while (span_split(&rest, ".", &part))
            if (span_equal(part, name))
                return mark;
    }
    return NULL;
}

/*
 * A binding that is exported only because another's unfolding needs it is named after that one, as
 * plough1 and plough_go are. Returns a mark of that function, or NULL.
 */
static const struct code_mark *labelled_as_stem(const struct module_code *code, struct span name)
{
    for (size_t length = name.length; length-- > 1;) {
        bool may_end_stem = name.data[length] == '_' || isdigit((unsigned char)name.data[length]);
        const struct code_mark *mark =
            may_end_stem ? labelled_as(code, all_marks(code), span_head(name, length)) : NULL;
        if (mark)
            return mark;
    }
    return NULL;
}

/* Returns the marks of a top-level BINDING, with those of the closures that are nested in it. */
static struct marks marks_of_binding(const struct module_code *code,
                                     const struct code_mark *binding)
{
    return (struct marks){marks_nested_in(code, binding).first, marks_within(code, binding).end};
}

/* Returns a mark of the function that a top-level BINDING is named after, or NULL. */
static const struct code_mark *source_by_binder(const struct module_code *code,
                                                const struct code_mark *binding)
{
    struct marks whole = marks_of_binding(code, binding);
    struct span binder = span_of(or_empty(binding->binder));
    struct span name = binder_in_source(binder);
    if (!name.length)
        return NULL;
    /* A local function that was lifted to the top level may have its bare name as its label. */
    const struct code_mark *found = labelled_as_local(whole, name);
    if (!found)
        found = labelled_as(code, whole, name);
    /* A worker or a method may share its name with others, but a module has each binder once. */
    if (!found && span_equal(name, binder) && !binder_may_be_generated(binder))
        found = labelled_as(code, all_marks(code), name);
    return found;
}

static bool is_same_function(const struct code_mark *a, const struct code_mark *b)
{
    return equal(a->source_module, b->source_module) && span_equal(function_of(a), function_of(b));
}

/* Returns the labelled mark that comes last in the source before the first line of PROCEDURE. */
static const struct code_mark *labelled_before(const struct module_code *code,
                                               const struct code_mark *procedure)
{
    struct marks within = marks_within(code, procedure);
    while (within.first < within.end && !within.first->file)
        within.first++;
    const struct code_mark *found = NULL;
    struct marks all = all_marks(code);
    for (const struct code_mark *mark = all.first; within.first < within.end && mark < all.end;
         mark++)
        if (mark->label && mark->line <= within.first->line &&
            equal(mark->file, within.first->file) && (!found || mark->line > found->line))
            found = mark;
    return found;
}

/* Returns a mark of the function that the name or the lines of PROCEDURE suggest, or NULL. */
static const struct code_mark *likely_source(const struct module_code *code,
                                             const struct code_mark *procedure)
{
    struct span binder = span_of(or_empty(procedure->binder));
    struct span name = binder_in_source(binder);
    const struct code_mark *found = NULL;
    if (name.length && !procedure->is_nested && !binder_is_specialisation(binder))
        found = labelled_as(code, all_marks(code), name);
    if (!found && !procedure->unique && !binder_is_specialisation(binder))
        found = labelled_as_stem(code, name);
    return found ? found : labelled_before(code, procedure);
}

/* The search for one procedure's source, which may lead through those that refer to it. */
struct search {
    const struct module_code *code;
    bool *visited; /* By the index of a mark. */
};

static const struct code_mark *source_of(const struct search *search,
                                         const struct code_mark *procedure);

/*
 * Returns a mark of the function that refers to PROCEDURE, or NULL. If several do, that must be
 * the likely one, as when a worker is called by its wrapper and wherever that has been inlined.
 */
static const struct code_mark *source_by_use(const struct search *search,
                                             const struct code_mark *procedure)
{
    const struct module_code *code = search->code;
    const struct code_mark *likely = likely_source(code, procedure);
    size_t index = (size_t)(procedure - code->marks.items);
    const struct code_mark *found = NULL;
    bool is_shared = false;
    search->visited[index] = true;
    for (size_t i = 0; i < code->references.count; i++) {
        struct code_reference reference = code->references.items[i];
        if (reference.to != index || search->visited[reference.from])
            continue;
        const struct code_mark *user = source_of(search, &code->marks.items[reference.from]);
        if (user && likely && is_same_function(user, likely))
            return user;
        is_shared = is_shared || (user && found && !is_same_function(user, found));
        found = found ? found : user;
    }
    /* What only other modules use has no more than its name to go by. */
    if (!found && procedure->binder && !procedure->unique)
        return labelled_as_stem(code, binder_in_source(span_of(procedure->binder)));
    return is_shared ? NULL : found;
}

/* Returns the mark whose label says best where PROCEDURE came from, or NULL. */
static const struct code_mark *source_of(const struct search *search,
                                         const struct code_mark *procedure)
{
    const struct module_code *code = search->code;
    /* The label may be that of a function which was inlined, so the binder counts for more. */
    const struct code_mark *found = procedure->is_nested ? NULL : source_by_binder(code, procedure);
    if (found || procedure->label)
        return found ? found : procedure;
    found = best_labelled(marks_within(code, procedure));
    if (!found && !procedure->is_nested)
        found = last_labelled(marks_nested_in(code, procedure));
    /* An exported function that the user wrote is no part of its callers. */
    bool is_exported = procedure->binder && !procedure->unique;
    if (!found && (!is_exported || binder_may_be_generated(span_of(procedure->binder))))
        found = source_by_use(search, procedure);
    const struct code_mark *holder = procedure->is_nested ? holder_of(code, procedure) : NULL;
    if (!found && holder && !search->visited[holder - code->marks.items])
        found = source_of(search, holder);
    return found;
}

/* Returns the first line after AFTER among the MARKS of SOURCE's function, or else UINT_MAX. */
static unsigned least_line(struct marks marks, const struct code_mark *source, unsigned after)
{
    unsigned line = UINT_MAX;
    for (const struct code_mark *mark = marks.first; mark < marks.end; mark++)
        if (mark->label && mark->line > after && mark->line < line &&
            is_same_function(mark, source))
            line = mark->line;
    return line;
}

/*
 * A label has the line of an expression, and not that of its function. The function starts at the
 * first of its labels after any other function's, or where its own instance's method does.
 */
static unsigned first_line_of(const struct module_code *code, const struct code_mark *source)
{
    struct marks all = all_marks(code);
    unsigned before = 0; /* The last line that is known to come before the function. */
    for (const struct code_mark *mark = all.first; mark < all.end; mark++) {
        unsigned line = 0;
        if (mark->label && equal(mark->file, source->file) && !is_same_function(mark, source))
            line = mark->line;
        else if (mark->binder && !mark->is_nested && binder_is_method(span_of(mark->binder)))
            line = least_line(marks_of_binding(code, mark), source, 0) - 1;
        if (line < source->line && line > before)
            before = line;
    }
    return least_line(all, source, before);
}

struct origin origin_by_binder(const char *module, const char *binder)
{
    if (binder_is_invented(span_of(binder)))
        return (struct origin){.kind = ORIGIN_INVENTED};
    struct span name = binder_without_prefixes(span_of(binder));
    if (binder_is_specialisation(span_of(binder)) || binder_has_loop_name(name))
        return (struct origin){.kind = ORIGIN_UNKNOWN};
    return (struct origin){
        .kind = ORIGIN_SOURCE, .module = xstrdup(module), .name = span_dup(name)};
}

struct origin module_code_origin(const struct module_code *code, const struct code_mark *procedure)
{
    AUTO_FREE bool *visited = xcalloc(code->marks.count, sizeof *visited);
    const struct code_mark *source = source_of(&(struct search){code, visited}, procedure);
    if (source)
        return (struct origin){
            .kind = ORIGIN_SOURCE,
            .module = xstrdup(source->source_module),
            .name = span_dup(function_of(source)),
            .place = {xstrdup(path_base(source->file)), first_line_of(code, source)},
        };

    const struct code_mark *binding = holder_of(code, procedure);
    const char *binder = binding && code->module ? binding->binder : NULL;
    /* A specialisation of one of the user's functions would have had its labels. */
    if (code->has_labels && binder && binder_is_specialisation(span_of(binder)))
        return (struct origin){.kind = ORIGIN_LIBRARY};
    struct origin origin = {0};
    if (binder && !(code->has_labels && binding->unique))
        origin = origin_by_binder(code->module, binder);
    if (origin.kind != ORIGIN_SOURCE && code->has_labels)
        origin.kind = ORIGIN_NONE;
    else if (origin.kind != ORIGIN_SOURCE && procedure->unique)
        origin.kind = ORIGIN_INVENTED;
    return origin;
}
