/*
 * Finds the function in the source that each procedure of one module's code was made from.
 *
 * A procedure is the code of one closure. That is either a top-level binding, or is nested in one,
 * as a thunk or a local function is. GHC emits the nested closures just before the binding that
 * holds them. Symbols, DWARF and -finfo-table-map each tell something about the procedures, and
 * all of it is entered here as marks.
 */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/linux/elf_file.h"
#include "ghc-perf/results/profile/frame.h"

/* What is known about one place in the code. It owns its texts, any of which may be NULL. */
struct code_mark {
    uint64_t address;
    bool starts_procedure; /* If not, it is a return point or a line in the one before it. */
    uint64_t
        entry; /* Where a procedure is entered. An internal symbol lies a little before that. */
    bool is_nested;
    char *binder; /* See binder.h. */
    char *unique; /* It tells a binding that is not exported from others, as "r2nm" does. */
    /*
     * The declaration in which its source lies, with the local ones within that: "plough.go". Code
     * that was inlined keeps the label and the place that it had.
     */
    char *label;
    char *file; /* A path. */
    unsigned line;
    char *source_module; /* The module of FILE. module_code_finish sets it. */
};

/* One procedure jumps to another, or builds or mentions its closure. Both are indices of marks. */
struct code_reference {
    size_t from, to;
};

struct module_code {
    char *module, *package; /* Either may be NULL. */
    ARRAY(struct code_mark) marks;
    ARRAY(struct code_reference) references; /* Only those to procedures that have no label. */
    bool has_labels;
};

/* Returns the user's module whose source is at PATH, for the caller to free; or NULL. */
typedef char *module_finder(void *data, const char *path);

/* Sorts and merges the marks, once all have been added. It drops the labels of libraries' code. */
void module_code_finish(struct module_code *code, module_finder *find_module, void *data);
/* Searches the code of a finished module in FILE, whose relocated .data is DATA. */
void module_code_find_references(struct module_code *code, const struct elf_file *file,
                                 struct span data);
void module_code_deinit(struct module_code *code);

/* Returns the start of the procedure that holds ADDRESS, or NULL if it lies before them all. */
const struct code_mark *module_code_procedure(const struct module_code *code, uint64_t address);
/* Returns what a BINDER of MODULE alone says about its origin. The caller owns the result. */
struct origin origin_by_binder(const char *module, const char *binder);
/* Returns the function that PROCEDURE was made from. The caller owns the result. */
struct origin module_code_origin(const struct module_code *code, const struct code_mark *procedure);
