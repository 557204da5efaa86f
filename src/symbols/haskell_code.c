#include "ghc-perf/symbols/haskell_code.h"

#include <ctype.h>

#include "ghc-perf/ghc/binary/zcode.h"
#include "ghc-perf/ghc/names/package.h"

void haskell_code_init(struct haskell_code *code, struct symbols *symbols,
                       const struct elf_file *file, const char *version)
{
    *code = (struct haskell_code){.symbols = symbols, .file = file};
    info_table_map_init(&code->tables, file, version);
}

void haskell_code_deinit(struct haskell_code *code)
{
    for (size_t i = 0; i < code->modules.count; i++) {
        module_code_deinit(&code->modules.items[i]->code);
        free(code->modules.items[i]);
    }
    free(code->modules.items);
    info_table_map_deinit(&code->tables);
    strbuf_deinit(&code->data);
    interner_deinit(&code->module_names);
    strvec_deinit(&code->packages);
}

/* The uniques of nested closures start with this letter, and those of top-level bindings with r. */
static bool is_nested_unique(const char *unique)
{
    return unique && unique[0] == 's';
}

/* Fills in MARK from a symbol, which also tells the module. Returns false unless it is Haskell. */
static bool read_symbol(struct module_code *module, struct code_mark *mark, const char *symbol)
{
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    if (!haskell_name_init(&name, symbol))
        return false;
    /* The code that starts a program lies in Main, but is named as if it were in another module. */
    if (!module->module && name.module[0] != ':')
        module->module = TAKE(name.module);
    if (!module->package)
        module->package = TAKE(name.package);
    mark->binder = TAKE(name.name);
    mark->unique = TAKE(name.unique);
    mark->is_nested = is_nested_unique(mark->unique);
    return true;
}

/* Returns the symbol that covers ADDRESS, or NULL. */
static const struct symbol *symbol_at(const struct symbol_list *symbols, uint64_t address)
{
    size_t count = symbols_before(symbols, address);
    const struct symbol *symbol = count ? &symbols->items[count - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

/* Adds the symbols from the one that holds FIRST up to LAST. */
static void add_symbols(struct module_code *module, const struct symbol_list *symbols,
                        uint64_t first, uint64_t last)
{
    size_t index = symbols_before(symbols, first);
    if (symbol_at(symbols, first))
        index--;
    for (; index < symbols->count && symbols->items[index].address <= last; index++) {
        struct code_mark mark = {.address = symbols->items[index].address,
                                 .starts_procedure = true};
        if (read_symbol(module, &mark, symbols->items[index].name))
            ARRAY_PUSH(module->marks, mark);
    }
}

/* The name of an exported binding may end as a unique does, but it has a symbol or that label. */
static void split_table_name(struct code_mark *mark, const struct info_table *table,
                             const struct symbol *symbol)
{
    const char *underscore = memrchr(table->name.data, '_', table->name.length);
    bool has_unique = underscore && (underscore[1] == 'r' || underscore[1] == 's') &&
                      !span_equal(table->name, table->label);
    if (symbol)
        has_unique = underscore && is_internal_symbol(symbol->name);
    mark->binder = span_dup(has_unique ? span_between(table->name.data, underscore) : table->name);
    if (has_unique)
        mark->unique = span_dup(span_between(underscore + 1, span_end(table->name)));
}

/*
 * A closure that has no place of its own gets that of the last function which was inlined before
 * it. That shows as the place of a whole declaration, which starts at the margin, or after "> ".
 */
static bool has_true_label(const struct info_table *table)
{
    enum { LITERATE_MARGIN = 3 };
    bool is_declaration = table->column <= LITERATE_MARGIN && !span_find(table->label, ".");
    return table->label.length && table->file.length && table->line &&
           !(table->kind == TABLE_NESTED && is_declaration);
}

static void add_table(struct module_code *module, const struct info_table *table,
                      const struct symbol_list *symbols)
{
    struct code_mark mark = {
        .address = table->address,
        .starts_procedure = table->kind != TABLE_RETURN_POINT,
        .is_nested = table->kind == TABLE_NESTED,
    };
    if (mark.starts_procedure)
        split_table_name(&mark, table, symbol_at(symbols, table->address));
    if (has_true_label(table)) {
        mark.label = span_dup(table->label);
        mark.file = span_dup(table->file);
        mark.line = table->line;
    }
    ARRAY_PUSH(module->marks, mark);
}

static bool tables_share_module(const struct info_table *a, const struct info_table *b)
{
    return equal(a->module, b->module) && equal(a->package, b->package);
}

/* Where the code after a module's last table ends is known only if a symbol says so. */
static bool read_tables(struct haskell_code *code, uint64_t address, struct known_module *module)
{
    size_t before = info_table_map_before(&code->tables, address);
    if (!before)
        return false;
    const struct info_table *first = &code->tables.items[before - 1];
    const struct info_table *last = first;
    while (last + 1 < code->tables.items + code->tables.count &&
           tables_share_module(last, last + 1))
        last++;
    const struct symbol *symbol = symbol_at(&code->symbols->code, last->address);
    module->end = symbol ? symbol->address + symbol->size : last->address + 1;
    if (address >= module->end)
        return false;
    while (first > code->tables.items && tables_share_module(first, first - 1))
        first--;
    module->start = first->address;
    module->code.module = xstrdup(first->module);
    for (const struct info_table *table = first; table <= last; table++)
        add_table(&module->code, table, &code->symbols->code);
    add_symbols(&module->code, &code->symbols->code, first->address, last->address);
    if (!module->code.package && *first->package)
        module->code.package = xstrdup(first->package);
    return true;
}

/* A procedure with no source is named after a label that the code generator made up, like c2BW. */
static bool is_made_up(const char *name)
{
    return (name[0] == 'c' || name[0] == 'L') && isdigit((unsigned char)name[1]) &&
           strlen(name) > 3;
}

/* The linkage name of a binding that is not exported is only its unique, as in r2nm_info. */
static void add_dwarf_procedure(struct module_code *module, const struct dwarf_procedure *procedure)
{
    struct code_mark mark = {.address = procedure->start, .starts_procedure = true};
    const char *linkage_name = or_empty(procedure->linkage_name);
    if (!read_symbol(module, &mark, linkage_name)) {
        mark.unique = xstrndup(linkage_name, strcspn(linkage_name, "_"));
        mark.is_nested = is_nested_unique(mark.unique);
    }
    bool starts_with_line = procedure->file && procedure->line_address == procedure->start;
    if (starts_with_line && procedure->name && *procedure->name && !is_made_up(procedure->name)) {
        mark.label = xstrdup(procedure->name);
        mark.file = xstrdup(procedure->file);
        mark.line = procedure->line;
    }
    ARRAY_PUSH(module->marks, mark);
    /* A later line may be the next procedure's, and so is left to fall wherever it does. */
    struct code_mark line = {.address = procedure->line_address + 1, .line = procedure->line};
    if (procedure->file && !mark.label) {
        line.file = xstrdup(procedure->file);
        ARRAY_PUSH(module->marks, line);
    }
}

static void read_dwarf(struct haskell_code *code, uint64_t address, struct known_module *module)
{
    struct dwarf_procedures procedures = {0};
    symbols_list_procedures(code->symbols, address, &procedures);
    for (size_t i = 0; i < procedures.count; i++) {
        uint64_t start = procedures.items[i].start;
        add_dwarf_procedure(&module->code, &procedures.items[i]);
        add_symbols(&module->code, &code->symbols->code, start, start);
    }
    free(procedures.items);
}

static bool read_internal_symbols(struct haskell_code *code, uint64_t address,
                                  struct known_module *module)
{
    const struct symbol_list *symbols = &code->symbols->code;
    const struct symbol *first = symbol_at(symbols, address);
    if (!first || !is_internal_symbol(first->name))
        return false;
    const struct symbol *last = first;
    while (first > symbols->items && symbols_share_module(first->name, first[-1].name))
        first--;
    while (last + 1 < symbols->items + symbols->count &&
           symbols_share_module(last->name, last[1].name))
        last++;
    module->start = first->address;
    module->end = last->address + last->size;
    add_symbols(&module->code, symbols, first->address, last->address);
    return true;
}

static void add_module_name(struct haskell_code *code, const char *module, const char *package)
{
    if (interner_add(&code->module_names, span_of(module)) == code->packages.count)
        strvec_add(&code->packages, package);
}

static void list_modules(struct haskell_code *code)
{
    const struct symbol_list *closures = &code->symbols->closures;
    for (size_t i = 0; i < closures->count; i++) {
        AUTO(haskell_name_deinit) struct haskell_name name = {0};
        bool is_new =
            i == 0 || !symbols_share_module(closures->items[i].name, closures->items[i - 1].name);
        if (is_new && haskell_name_init(&name, closures->items[i].name))
            add_module_name(code, name.module, name.package);
    }
    for (size_t i = 0; i < code->tables.count; i++)
        add_module_name(code, code->tables.items[i].module, code->tables.items[i].package);
}

struct module_search {
    struct haskell_code *code;
    const char *package; /* That of the module whose code is being read. */
};

/* A module_finder. The module is the longest ending of the path that names one in the file. */
static char *find_users_module(void *data, const char *path)
{
    const struct module_search *search = data;
    struct haskell_code *code = search->code;
    if (!code->packages.count)
        list_modules(code);
    const char *extension = strrchr(path, '.');
    AUTO_FREE char *dotted = xstrndup(path, extension ? (size_t)(extension - path) : strlen(path));
    for (char *slash = strchr(dotted, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    struct span rest = span_of(dotted);
    struct span folder;
    do {
        uint32_t id = interner_find(&code->module_names, rest);
        if (id == NOT_INTERNED)
            continue;
        const char *package = code->packages.items[id];
        bool is_users = package_is_local(package) || equal(package, or_empty(search->package));
        return is_users ? span_dup(rest) : NULL;
    } while (span_split(&rest, ".", &folder) && rest.data);
    return NULL;
}

static void find_references(struct haskell_code *code, struct module_code *module)
{
    if (!code->data.length)
        elf_file_relocated_section(code->file, ".data", &code->data);
    module_code_find_references(module, code->file, strbuf_span(&code->data));
}

const struct known_module *haskell_code_module(struct haskell_code *code, uint64_t address)
{
    if (!code->symbols)
        return NULL;
    uint64_t unit = symbols_haskell_unit(code->symbols, address);
    for (size_t i = 0; i < code->modules.count; i++) {
        const struct known_module *known = code->modules.items[i];
        if (unit ? unit == known->dwarf_unit : address >= known->start && address < known->end)
            return known;
    }
    struct known_module module = {.dwarf_unit = unit};
    if (unit)
        read_dwarf(code, address, &module);
    else if (!read_tables(code, address, &module) && !read_internal_symbols(code, address, &module))
        return NULL;
    module_code_finish(&module.code, find_users_module,
                       &(struct module_search){code, module.code.package});
    if (module.code.has_labels)
        find_references(code, &module.code);
    struct known_module *kept = xcalloc(1, sizeof *kept);
    *kept = module;
    ARRAY_PUSH(code->modules, kept);
    return kept;
}
