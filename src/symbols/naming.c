#include "ghc-perf/symbols/naming.h"

#include <ctype.h>
#include <inttypes.h>

#include "ghc-perf/ghc/binary/zcode.h"
#include "ghc-perf/results/profile/profile.h"

/* What is known of an address; with its object, this identifies a function. */
struct owner {
    uint64_t start;
    uint32_t object;
    enum { OWNER_NOTHING, OWNER_SYMBOL, OWNER_UNWIND_ENTRY, OWNER_GAP, OWNER_DWARF } kind;
};

static struct owner owner_of(const struct object *object, struct location location)
{
    struct owner owner = {.object = location.object};
    if (!location.readable)
        return owner;
    size_t before = symbols_before(&object->symbols.code, location.address);
    const struct symbol *symbol = before ? &object->symbols.code.items[before - 1] : NULL;
    if (symbol && location.address - symbol->address < symbol->size)
        return (struct owner){symbol->address, location.object, OWNER_SYMBOL};
    if (unwind_table_find(&object->unwinding, location.address, &owner.start))
        return (struct owner){owner.start, location.object, OWNER_UNWIND_ENTRY};
    return (struct owner){local_code_at(&object->local, &object->symbols, location.address).start,
                          location.object, OWNER_GAP};
}

static enum code_kind native_kind(const struct object *object)
{
    if (object->has_runtime)
        return object->symbols.complete ? CODE_PROGRAM : CODE_STRIPPED;
    return starts_with(object->name, "ld-") ? CODE_LOADER : CODE_LIBRARY;
}

static struct function native_function(const struct object *object, char *name, bool named)
{
    const char *file =
        *object->name && !starts_with(object->path, "//") ? object->name : "anonymous code";
    return (struct function){
        name ? name : xasprintf(*file == '[' ? "%s" : "[%s]", file),
        xstrdup(file),
        xstrdup(file),
        named,
        {native_kind(object), activity_rule(named && object->has_runtime ? name : NULL)}};
}

static struct function haskell_function(struct haskell_name *name, char *text, bool named)
{
    return (struct function){
        text, TAKE(name->module), TAKE(name->package), named, {CODE_HASKELL, activity_rule(NULL)}};
}

static struct function by_symbol(const struct object *object, uint64_t start)
{
    const char *symbol =
        object->symbols.code.items[symbols_before(&object->symbols.code, start) - 1].name;
    uint64_t entry;
    bool unwinds = unwind_table_find(&object->unwinding, start, &entry);
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    if (object->has_haskell && haskell_name_init(&name, symbol))
        return haskell_function(&name, xasprintf("%s.%s", name.module, name.name), true);
    struct strbuf stub = {0};
    if (object->has_haskell && (starts_with(symbol, "zd") || starts_with(symbol, "ghczuwrapper")))
        zcode_decode(&stub, span_of(symbol)); /* C that GHC wrote for the FFI */
    struct function function = native_function(
        object, stub.length ? strbuf_take(&stub) : symbol_display_name(symbol), true);
    if (object->has_haskell && !unwinds &&
        (is_stg_symbol(symbol) || span_ends(span_of(symbol), "zh")))
        function.role.kind = CODE_HASKELL;
    function.plumbing = function.role.kind == CODE_HASKELL && is_stg_symbol(symbol);
    return function;
}

/* Other symbols tell the module only if the file has kept all its global ones. */
static struct function by_gap(const struct object *object, struct owner owner)
{
    const char *kin = owner.kind == OWNER_DWARF
                          ? local_code_kin(&object->local, &object->symbols, owner.start)
                          : local_code_at(&object->local, &object->symbols, owner.start).kin;
    bool trusted = kin && (object->symbols.unstripped || starts_with(object->name, "libHS"));
    AUTO(haskell_name_deinit) struct haskell_name name = {0};
    if (!object->has_haskell)
        return native_function(object, NULL, false);
    if (trusted && haskell_name_init(&name, kin))
        return haskell_function(
            &name, xasprintf("%s.<local+0x%" PRIx64 ">", name.module, owner.start), false);
    struct function function =
        native_function(object, xasprintf("[Haskell code in %s]", object->name), false);
    function.role.kind = CODE_HASKELL;
    return function;
}

static struct function describe(const struct object *object, struct owner owner)
{
    if (!object)
        return (struct function){xstrdup(FRAME_UNKNOWN),
                                 xstrdup(FRAME_UNKNOWN),
                                 xstrdup(FRAME_UNKNOWN),
                                 false,
                                 {CODE_PROGRAM, activity_rule(NULL)}};
    if (owner.kind == OWNER_SYMBOL)
        return by_symbol(object, owner.start);
    if (owner.kind == OWNER_GAP || owner.kind == OWNER_DWARF)
        return by_gap(object, owner);
    return native_function(object,
                           owner.kind == OWNER_UNWIND_ENTRY
                               ? xasprintf("[%s+0x%" PRIx64 "]", object->name, owner.start)
                               : NULL,
                           false);
}

/* A procedure with no source is named after a label that the code generator made up, like c2BW. */
static bool has_real_name(const struct procedure *procedure)
{
    const char *name = procedure->name;
    return name && procedure->place &&
           !(*name == 'c' && isdigit((unsigned char)name[1]) && strlen(name) > 3);
}

static void add_source(struct function *function, const struct procedure *procedure)
{
    AUTO_FREE char *name = TAKE(function->name);
    if (!function->named && has_real_name(procedure) && strstr(name, ".<local+")) {
        free(name);
        name = xasprintf("%s.%s", function->module, procedure->name);
        function->named = true;
    }
    function->name =
        procedure->place ? xasprintf("%s (%s)", name, procedure->place) : xstrdup(name);
    function->place_length = strlen(function->name) - strlen(name);
}

static uint32_t identify(struct functions *functions, struct object *object,
                         struct location location, bool by_dwarf)
{
    struct owner owner =
        object ? owner_of(object, location) : (struct owner){.object = NOT_INTERNED};
    AUTO(procedure_deinit) struct procedure procedure = {0};
    bool sourced = by_dwarf && owner.kind != OWNER_UNWIND_ENTRY &&
                   symbols_procedure(&object->symbols, location.address, &procedure);
    if (sourced && owner.kind == OWNER_GAP && procedure.start >= owner.start)
        owner = (struct owner){procedure.start, owner.object, OWNER_DWARF};
    _Static_assert(sizeof owner == 16, "an owner is a key, so it must have no padding");
    uint32_t id = interner_add(&functions->keys, (struct span){(const char *)&owner, sizeof owner});
    if (id == functions->items.count) {
        struct function function = describe(object, owner);
        function.start = owner.start;
        if (sourced && function.role.kind == CODE_HASKELL && !function.plumbing &&
            procedure.start >= owner.start)
            add_source(&function, &procedure);
        ARRAY_PUSH(functions->items, function);
    }
    return id;
}

uint32_t functions_find(struct functions *functions, const struct objects *objects,
                        struct location location)
{
    struct object *object =
        location.object == NOT_INTERNED ? NULL : objects->items.items[location.object];
    if (object)
        object_load_symbols(object);
    if (!functions->with_places || !object || !location.readable || !object->has_haskell)
        return identify(functions, object, location, false);
    uint64_t key[] = {location.object, location.address};
    uint32_t asked =
        interner_add(&functions->locations, (struct span){(const char *)key, sizeof key});
    if (asked == functions->answers.count)
        ARRAY_PUSH(functions->answers, identify(functions, object, location, true));
    return functions->answers.items[asked];
}

void functions_deinit(struct functions *functions)
{
    for (size_t i = 0; i < functions->items.count; i++) {
        free(functions->items.items[i].name);
        free(functions->items.items[i].module);
        free(functions->items.items[i].package);
    }
    free(functions->items.items);
    interner_deinit(&functions->keys);
    interner_deinit(&functions->locations);
    free(functions->answers.items);
}
