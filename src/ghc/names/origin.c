/* Decides from the marks of a module which function a procedure was made from. */
#include <ctype.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/names/binder.h"
#include "ghc-perf/ghc/names/module_code.h"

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

static bool is_operator_byte(char byte)
{
    return byte && strchr("!#$%&*+./<=>?@\\^|-~:", byte);
}

/* Returns the top-level name with which a mark's label starts. An operator may hold dots itself. */
static struct span function_of(const struct code_mark *mark)
{
    struct span label = binder_in_source(span_of(mark->label));
    bool is_operator = is_operator_byte(label.data[0]) && !isalpha((unsigned char)label.data[1]);
    size_t length = is_operator ? 0 : strcspn(label.data, ".");
    while (is_operator && is_operator_byte(label.data[length]))
        length++;
    if (is_operator && length > 1 && label.data[length] && label.data[length - 1] == '.')
        length--;
    return span_head(label, length);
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

/* Returns a mark of the function that a top-level BINDING is named after, or NULL. */
static const struct code_mark *source_by_binder(const struct module_code *code,
                                                const struct code_mark *binding)
{
    struct marks whole = {marks_nested_in(code, binding).first, marks_within(code, binding).end};
    struct span binder = span_of(or_empty(binding->binder));
    struct span name = binder_in_source(binder);
    if (!name.length)
        return NULL;
    /* A local function that was lifted to the top level may have its bare name as its label. */
    const struct code_mark *found = labelled_as_local(whole, name);
    /* Several instances have a method of one name, so for those only its own marks will do. */
    bool is_method = name.data != binder_without_prefixes(binder).data;
    return found ? found : labelled_as(code, is_method ? whole : all_marks(code), name);
}

static bool is_same_function(const struct code_mark *a, const struct code_mark *b)
{
    return equal(a->source_module, b->source_module) && span_equal(function_of(a), function_of(b));
}

/* The search for one procedure's source, which may lead through those that refer to it. */
struct search {
    const struct module_code *code;
    bool *visited; /* By the index of a mark. */
};

static const struct code_mark *source_of(const struct search *search,
                                         const struct code_mark *procedure);

/* Returns a mark of the function that refers to PROCEDURE, if there is only one such; or NULL. */
static const struct code_mark *source_by_use(const struct search *search,
                                             const struct code_mark *procedure)
{
    const struct module_code *code = search->code;
    size_t index = (size_t)(procedure - code->marks.items);
    const struct code_mark *found = NULL;
    search->visited[index] = true;
    for (size_t i = 0; i < code->references.count; i++) {
        struct code_reference reference = code->references.items[i];
        if (reference.to != index || search->visited[reference.from])
            continue;
        const struct code_mark *user = source_of(search, &code->marks.items[reference.from]);
        if (user && found && !is_same_function(user, found))
            return NULL;
        found = found ? found : user;
    }
    return found;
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
    bool is_exported = procedure->binder && !procedure->unique;
    if (is_exported)
        found = labelled_as_stem(code, binder_in_source(span_of(procedure->binder)));
    if (!found)
        found = best_labelled(marks_within(code, procedure));
    if (!found && !procedure->is_nested)
        found = last_labelled(marks_nested_in(code, procedure));
    /* Other modules may use an exported function too, unless the compiler made it. */
    if (!found && (!is_exported || procedure->binder[0] == '$'))
        found = source_by_use(search, procedure);
    const struct code_mark *holder = procedure->is_nested ? holder_of(code, procedure) : NULL;
    if (!found && holder && !search->visited[holder - code->marks.items])
        found = source_of(search, holder);
    return found;
}

/*
 * A label has the line of an expression, and not that of its function. The function starts at the
 * first of its labels after any other function's.
 */
static unsigned first_line_of(const struct module_code *code, const struct code_mark *source)
{
    struct marks all = all_marks(code);
    struct span name = function_of(source);
    unsigned other_line = 0;
    unsigned line = source->line;
    for (const struct code_mark *mark = all.first; mark < all.end; mark++)
        if (mark->label && mark->line < source->line && mark->line > other_line &&
            equal(mark->file, source->file) && !span_equal(function_of(mark), name))
            other_line = mark->line;
    for (const struct code_mark *mark = all.first; mark < all.end; mark++)
        if (mark->label && mark->line < line && mark->line > other_line &&
            equal(mark->file, source->file))
            line = mark->line;
    return line;
}

static struct origin origin_by_label(const struct module_code *code, const struct code_mark *source)
{
    return (struct origin){
        .kind = ORIGIN_SOURCE,
        .module = xstrdup(source->source_module),
        .name = span_dup(function_of(source)),
        .place = {xstrdup(path_base(source->file)), first_line_of(code, source)},
    };
}

struct origin module_code_origin(const struct module_code *code, const struct code_mark *procedure)
{
    const struct code_mark *binding = holder_of(code, procedure);
    AUTO_FREE bool *visited = xcalloc(code->marks.count, sizeof *visited);
    const struct code_mark *source = source_of(&(struct search){code, visited}, procedure);
    if (source)
        return origin_by_label(code, source);

    bool is_exported = binding && binding->binder && !binding->unique;
    /* A specialisation of one of the user's functions would have had its labels. */
    if (code->has_labels && binding && binder_is_specialisation(span_of(or_empty(binding->binder))))
        return (struct origin){.kind = ORIGIN_LIBRARY};
    if (code->has_labels && !is_exported)
        return (struct origin){.kind = ORIGIN_NONE};
    if (!binding || !binding->binder || !code->module ||
        binder_is_invented(span_of(binding->binder)))
        return (struct origin){.kind = ORIGIN_INVENTED};
    return (struct origin){.kind = ORIGIN_SOURCE,
                           .module = xstrdup(code->module),
                           .name = span_dup(binder_without_prefixes(span_of(binding->binder)))};
}
