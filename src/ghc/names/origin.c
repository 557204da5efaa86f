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

/* Returns the mark whose label says best where a top-level BINDING came from, or NULL. */
static const struct code_mark *source_of_binding(const struct module_code *code,
                                                 const struct code_mark *binding)
{
    struct marks within = marks_within(code, binding);
    struct marks nested = marks_nested_in(code, binding);
    struct marks whole = {nested.first, within.end};
    struct span binder = span_of(or_empty(binding->binder));
    struct span name = binder_in_source(binder);
    /* Several instances have a method of one name, so for those only its own marks will do. */
    bool is_method = name.data != binder_without_prefixes(binder).data;

    /* A local function that was lifted to the top level may have its bare name as its label. */
    const struct code_mark *found = name.length ? labelled_as_local(whole, name) : NULL;
    /* The first label may be that of a function which was inlined, so the binder counts for more. */
    if (!found)
        found = labelled_as(code, is_method ? whole : all_marks(code), name);
    if (!found)
        found = first_labelled(within);
    if (!found)
        found = last_labelled(nested);
    if (!found && !binding->unique)
        found = labelled_as_stem(code, name);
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
    const struct code_mark *source =
        procedure->is_nested ? first_labelled(marks_within(code, procedure)) : NULL;
    if (!source && binding)
        source = source_of_binding(code, binding);
    if (source)
        return origin_by_label(code, source);

    bool is_exported = binding && binding->binder && !binding->unique;
    if (code->has_labels && !is_exported)
        return (struct origin){.kind = ORIGIN_LIBRARY};
    if (!binding || !binding->binder || !code->module || binder_is_invented(span_of(binding->binder)))
        return (struct origin){.kind = ORIGIN_INVENTED};
    return (struct origin){.kind = ORIGIN_SOURCE,
                           .module = xstrdup(code->module),
                           .name = span_dup(binder_without_prefixes(span_of(binding->binder)))};
}
