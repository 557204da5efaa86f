/* Puts the marks of a module together. origin.c draws the conclusions from them. */
#include "ghc-perf/ghc/names/module_code.h"

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/system/file.h"

static void mark_deinit(struct code_mark *mark)
{
    free(mark->binder);
    free(mark->unique);
    free(mark->label);
    free(mark->file);
    free(mark->source_module);
}

/* At one address, the start of a procedure comes first. */
static int by_address(const void *a, const void *b)
{
    const struct code_mark *left = a;
    const struct code_mark *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return right->starts_procedure - left->starts_procedure;
}

/* An internal symbol lies before the procedure's info table, and all other marks after it. */
static bool is_same_procedure(const struct code_mark *a, const struct code_mark *b)
{
    if (!a->starts_procedure || !b->starts_procedure)
        return false;
    return a->address == b->address || (a->unique && equal_or_null(a->unique, b->unique));
}

static void merge(struct code_mark *into, struct code_mark *from)
{
    into->is_nested = into->is_nested || from->is_nested;
    if (!into->binder)
        into->binder = TAKE(from->binder);
    if (!into->unique)
        into->unique = TAKE(from->unique);
    if (!into->label && from->label) {
        free(into->file);
        into->label = TAKE(from->label);
        into->file = TAKE(from->file);
        into->line = from->line;
    }
    mark_deinit(from);
}

static void merge_marks(struct module_code *code)
{
    struct code_mark *marks = code->marks.items;
    size_t kept = 0;
    for (size_t i = 0; i < code->marks.count; i++) {
        uint64_t address = marks[i].address;
        if (kept && is_same_procedure(&marks[kept - 1], &marks[i]))
            merge(&marks[kept - 1], &marks[i]);
        else
            marks[kept++] = marks[i];
        marks[kept - 1].entry = address;
    }
    code->marks.count = kept;
}

/* Any module but Main must be in a file of its own name. Main's is the one that defines main. */
static bool is_own_file(const struct module_code *code, const char *main_file, const char *path)
{
    const char *module = or_empty(code->module);
    const char *last_part = strrchr(module, '.') ? strrchr(module, '.') + 1 : module;
    struct span name = span_of(path_base(path));
    if (span_eat(&name, last_part) && span_starts(name, "."))
        return true;
    return equal(module, "Main") && (!main_file || equal(path, main_file));
}

static char *find_main_file(const struct module_code *code)
{
    for (size_t i = 0; i < code->marks.count; i++) {
        const char *label = or_empty(code->marks.items[i].label);
        if (equal(label, "main") || starts_with(label, "main."))
            return xstrdup(code->marks.items[i].file);
    }
    return NULL;
}

void module_code_finish(struct module_code *code, module_finder *find_module, void *data)
{
    if (code->marks.count)
        qsort(code->marks.items, code->marks.count, sizeof *code->marks.items, by_address);
    merge_marks(code);
    AUTO_FREE char *main_file = equal_or_null(code->module, "Main") ? find_main_file(code) : NULL;
    for (size_t i = 0; i < code->marks.count; i++) {
        struct code_mark *mark = &code->marks.items[i];
        if (!mark->label)
            continue;
        /* Two modules may have files of one name, so the whole path is tried first. */
        if (!main_file || !equal(mark->file, main_file))
            mark->source_module = find_module(data, mark->file);
        if (!mark->source_module && is_own_file(code, main_file, mark->file))
            mark->source_module = xstrdup_or_null(code->module);
        if (mark->source_module)
            code->has_labels = true;
        else
            free(TAKE(mark->label));
    }
}

void module_code_deinit(struct module_code *code)
{
    for (size_t i = 0; i < code->marks.count; i++)
        mark_deinit(&code->marks.items[i]);
    free(code->marks.items);
    free(code->references.items);
    free(code->module);
    free(code->package);
}

const struct code_mark *module_code_procedure(const struct module_code *code, uint64_t address)
{
    const struct code_mark *marks = code->marks.items;
    for (size_t i = count_up_to(marks, code->marks.count, sizeof *marks, address); i-- > 0;)
        if (marks[i].starts_procedure)
            return &marks[i];
    return NULL;
}
