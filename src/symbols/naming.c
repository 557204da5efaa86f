#include "ghc-perf/symbols/naming.h"

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/ghc/binary/zcode.h"

/* What tells where a function starts. */
enum extent_kind {
    EXTENT_NONE,         /* Nothing does, as the file cannot be read. */
    EXTENT_SYMBOL,       /* A symbol covers the address. */
    EXTENT_UNWIND_ENTRY, /* An unwinding entry covers it, which gives no name. */
    EXTENT_GAP,          /* It lies between symbols, as the local code of Haskell modules does. */
    EXTENT_PROCEDURE,    /* It lies between symbols, in a procedure whose start is known. */
};

/* The piece of code that holds an address. Its bytes are the key of a function. */
struct extent {
    uint64_t start;
    uint32_t object;
    enum extent_kind kind;
};
_Static_assert(sizeof(struct extent) == 16, "a key must have no padding");

static const struct symbol *last_symbol_before(const struct object *object, uint64_t address)
{
    size_t count = symbols_before(&object->symbols.code, address);
    return count ? &object->symbols.code.items[count - 1] : NULL;
}

static struct extent extent_at(const struct object *object, struct location location)
{
    struct extent extent = {.object = location.object};
    if (!object || !location.readable)
        return extent;
    const struct symbol *symbol = last_symbol_before(object, location.address);
    if (symbol && location.address - symbol->address < symbol->size) {
        extent.kind = EXTENT_SYMBOL;
        extent.start = symbol->address;
    } else if (unwind_table_find(&object->unwinding, location.address, &extent.start)) {
        extent.kind = EXTENT_UNWIND_ENTRY;
    } else {
        extent.kind = EXTENT_GAP;
        extent.start = local_code_at(&object->local, &object->symbols, location.address).start;
    }
    return extent;
}

static enum code_kind native_kind(const struct object *object)
{
    if (object->has_runtime)
        return object->symbols.complete ? CODE_PROGRAM : CODE_STRIPPED;
    return object->is_loader ? CODE_LOADER : CODE_LIBRARY;
}

/* Takes NAME over. It is NULL for code that has no name. */
static struct function native_function(const struct object *object, char *name)
{
    bool is_file = *object->name && !starts_with(object->path, "//");
    uint16_t rule = activity_rule(object->has_runtime ? name : NULL);
    /* A static program holds the runtime among other C code, and only a name can tell which. */
    bool is_runtime = rule != activity_rule(NULL) || is_runtime_library(object->name);
    const char *package = is_file ? object->name : "anonymous code";
    return (struct function){
        .frame = {.kind = is_runtime ? FRAME_RUNTIME : FRAME_NATIVE,
                  .name = name,
                  .package = xstrdup(package)},
        .role = {.kind = native_kind(object),
                 .rule = rule,
                 .synchronises = name && is_synchronisation(name)},
    };
}

/* Takes the module and the package out of NAME. The frame has no name yet. */
static struct function haskell_function(struct haskell_name *name)
{
    return (struct function){
        .frame = {.kind = FRAME_HASKELL,
                  .module = TAKE(name->module),
                  .package = TAKE(name->package)},
        .role = {.kind = CODE_HASKELL, .rule = activity_rule(NULL)},
    };
}

static char *full_name(const char *binder, const char *unique)
{
    return unique ? xasprintf("%s_%s", binder, unique) : xstrdup(binder);
}

static char *native_name(const struct object *object, const char *symbol)
{
    if (!object->has_haskell || !is_ffi_stub(symbol))
        return symbol_display_name(symbol);
    struct strbuf name = {0};
    zcode_decode(&name, span_of(symbol));
    return strbuf_take(&name);
}

static struct function describe_symbol(const struct object *object, uint64_t start)
{
    const char *symbol = last_symbol_before(object, start)->name;
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    if (object->has_haskell && haskell_name_init(&name, symbol)) {
        struct function function = haskell_function(&name);
        function.frame.name = full_name(name.name, name.unique);
        function.frame.origin = origin_by_binder(function.frame.module, name.name);
        return function;
    }

    struct function function = native_function(object, native_name(object, symbol));
    /* Cmm code runs on the Haskell stack and has no unwinding entries. */
    uint64_t entry;
    bool may_be_cmm = object->has_haskell && !unwind_table_find(&object->unwinding, start, &entry);
    if (may_be_cmm && is_stg_symbol(symbol)) {
        function.role.kind = CODE_HASKELL;
        function.frame.kind = FRAME_RUNTIME;
        function.role.is_stg_code = true;
    } else if (may_be_cmm && is_primitive_operation(symbol)) {
        function.role.kind = CODE_HASKELL;
    }
    return function;
}

static struct function describe_gap(const struct object *object, struct extent extent)
{
    if (!object->has_haskell)
        return native_function(object, NULL);

    const char *module_symbol;
    if (extent.kind == EXTENT_PROCEDURE)
        module_symbol = local_code_module_symbol(&object->local, &object->symbols, extent.start);
    else
        module_symbol = local_code_at(&object->local, &object->symbols, extent.start).module_symbol;
    /* The symbols around a gap tell its module only if the file has kept all its global ones. */
    bool has_all_globals = object->symbols.has_all_globals || is_haskell_library(object->name);
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    if (module_symbol && has_all_globals && haskell_name_init(&name, module_symbol)) {
        struct function function = haskell_function(&name);
        function.frame.address = extent.start;
        return function;
    }

    struct function function = native_function(object, NULL);
    function.role.kind = CODE_HASKELL;
    function.frame.kind = FRAME_HASKELL;
    return function;
}

static struct function describe(const struct object *object, struct extent extent)
{
    if (!object)
        return (struct function){
            .frame = {.kind = FRAME_UNKNOWN},
            .role = {.kind = CODE_PROGRAM, .rule = activity_rule(NULL)},
        };
    if (extent.kind == EXTENT_SYMBOL)
        return describe_symbol(object, extent.start);
    if (extent.kind == EXTENT_GAP || extent.kind == EXTENT_PROCEDURE)
        return describe_gap(object, extent);
    struct function function = native_function(object, NULL);
    function.frame.address = extent.start;
    return function;
}

/* Adds what is known about the PROCEDURE of MODULE to a frame that has only what symbols say. */
static void add_procedure(struct frame *frame, const struct known_module *module,
                          const struct code_mark *procedure, bool with_places)
{
    const struct module_code *code = &module->code;
    if (!frame->name && code->module) {
        free(frame->module);
        frame->module = xstrdup(code->module);
        frame->address = procedure->address;
    }
    if (!frame->name && code->package) {
        free(frame->package);
        frame->package = xstrdup(code->package);
    }
    if (frame_is_local(frame) && (procedure->binder || procedure->label)) {
        frame->name = procedure->binder ? full_name(procedure->binder, procedure->unique)
                                        : xstrdup(procedure->label);
        frame->address = 0;
    }
    if (procedure->file) {
        frame->place = (struct place){xstrdup(path_base(procedure->file)), procedure->line};
        frame->shows_place = with_places && module->dwarf_unit;
    }
    origin_deinit(&frame->origin);
    frame->origin = module_code_origin(code, procedure);
}

static uint32_t identify(struct functions *functions, struct object *object,
                         struct location location)
{
    struct extent extent = extent_at(object, location);
    const struct known_module *module = NULL;
    if (extent.kind == EXTENT_SYMBOL || extent.kind == EXTENT_GAP)
        module = haskell_code_module(&object->haskell, location.address);
    /* DWARF may end a module after the first block of its last procedure. */
    if (!module && extent.kind == EXTENT_SYMBOL)
        module = haskell_code_module(&object->haskell, extent.start);
    const struct code_mark *procedure =
        module ? module_code_procedure(&module->code, location.address) : NULL;
    /* Two symbols may be one procedure's, but no procedure reaches past a symbol into a gap. */
    if (procedure && extent.kind == EXTENT_GAP && procedure->address < extent.start)
        procedure = NULL;
    if (procedure && extent.kind == EXTENT_GAP) {
        extent.kind = EXTENT_PROCEDURE;
        extent.start = procedure->address;
    }

    struct span key = {(const char *)&extent, sizeof extent};
    uint32_t id = interner_add(&functions->keys, key);
    if (id < functions->items.count)
        return id;
    struct function function = describe(object, extent);
    function.object = extent.object;
    function.start = extent.start;
    if (procedure && function.frame.kind == FRAME_HASKELL)
        add_procedure(&function.frame, module, procedure, functions->with_places);
    ARRAY_PUSH(functions->items, function);
    return id;
}

uint32_t functions_find(struct functions *functions, const struct objects *objects,
                        struct location location)
{
    if (location.object == NOT_INTERNED)
        return identify(functions, NULL, location);
    struct object *object = objects->items.items[location.object];
    object_load_symbols(object);
    if (!location.readable || !object->has_haskell)
        return identify(functions, object, location);

    uint64_t key[] = {location.object, location.address};
    uint32_t seen =
        interner_add(&functions->locations, (struct span){(const char *)key, sizeof key});
    if (seen == functions->location_functions.count)
        ARRAY_PUSH(functions->location_functions, identify(functions, object, location));
    return functions->location_functions.items[seen];
}

void functions_deinit(struct functions *functions)
{
    for (size_t i = 0; i < functions->items.count; i++)
        frame_deinit(&functions->items.items[i].frame);
    free(functions->items.items);
    interner_deinit(&functions->keys);
    interner_deinit(&functions->locations);
    free(functions->location_functions.items);
}

struct declaration_search {
    Dwarf_Addr address;
    struct place place;
};

/* A callback for dwarf_getfuncs. */
static int match_declaration(Dwarf_Die *entry, void *data)
{
    struct declaration_search *search = data;
    if (dwarf_haspc(entry, search->address) <= 0)
        return DWARF_CB_OK;
    const char *file = dwarf_decl_file(entry);
    int line;
    if (file && dwarf_decl_line(entry, &line) == 0 && line > 0)
        search->place = (struct place){xstrdup(path_base(file)), (unsigned)line};
    return DWARF_CB_ABORT;
}

/* The line of a C function's first instruction will not do, as that may be inlined code. */
static struct place declared_place(struct symbols *symbols, uint64_t start)
{
    if (!symbols->module)
        return (struct place){0};
    Dwarf_Addr bias;
    Dwarf_Die *unit = dwfl_module_addrdie(symbols->module, start + symbols->bias, &bias);
    if (!unit)
        return (struct place){0};
    struct declaration_search search = {.address = start + symbols->bias - bias};
    dwarf_getfuncs(unit, match_declaration, &search, 0);
    return search.place;
}

struct place function_place(const struct function *function, const struct objects *objects)
{
    if (function->frame.place.file || !function->frame.name)
        return place_copy(function->frame.place);
    struct symbols *symbols = &objects->items.items[function->object]->symbols;
    if (function->frame.kind == FRAME_HASKELL)
        return (struct place){0};
    return declared_place(symbols, function->start);
}

struct place function_line_at(const struct function *function, const struct objects *objects,
                              uint64_t address)
{
    struct symbols *symbols = &objects->items.items[function->object]->symbols;
    return symbols_line(symbols, address, function->start);
}
