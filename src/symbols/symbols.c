#include "ghc-perf/symbols/symbols.h"

#include <fcntl.h>

#include "ghc-perf/base/sorted.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/zcode.h"

/* libdw asks the servers in DEBUGINFOD_URLS, so we hide that variable unless it may download. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    static const char variable[] = "DEBUGINFOD_URLS";
    const struct symbols *symbols = *data;
    const char *servers = symbols->may_download ? NULL : getenv(variable);
    AUTO_FREE char *hidden = xstrdup_or_null(servers);
    if (hidden)
        setenv(variable, "", 1);
    int fd = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (hidden)
        setenv(variable, hidden, 1);
    return fd;
}

static int by_address_then_rank(const void *a, const void *b)
{
    const struct symbol *left = a;
    const struct symbol *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return strcmp(left->name, right->name);
}

void symbols_sort(struct symbol_list *list)
{
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, by_address_then_rank);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].address != list->items[kept - 1].address)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool is_code(Elf *elf, GElf_Word section, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    int type = GELF_ST_TYPE(symbol->st_info);
    if (section == SHN_UNDEF || section == (GElf_Word)-1 || type == STT_TLS)
        return false;
    /* GHC marks code that follows an info table as an object. */
    return type == STT_FUNC ||
           (gelf_getshdr(elf_getscn(elf, section), &header) && (header.sh_flags & SHF_EXECINSTR));
}

/* The name with the fewest leading underscores is best. Of two such, a global one is better. */
static unsigned rank_of(const char *name, bool local)
{
    unsigned rank = 2 * (unsigned)strspn(name, "_");
    return local ? rank + 1 : rank;
}

/* An internal symbol has no size. Its code reaches to the next symbol, if that is of its module. */
static void size_internal_symbols(struct symbol_list *code)
{
    for (size_t i = 0; i + 1 < code->count; i++) {
        struct symbol *symbol = &code->items[i];
        const struct symbol *next = symbol + 1;
        if (!symbol->size && symbols_share_module(symbol->name, next->name))
            symbol->size = next->address - symbol->address;
    }
}

static void read_symbols(struct symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(symbols->module, i, &symbol, &address, &section, &elf, NULL);
        if (!name || !*name)
            continue;
        bool local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        struct symbol found = {
            .address = address - symbols->bias,
            .size = symbol.st_size,
            .name = name,
            .rank = rank_of(name, local),
        };
        /* The table of exported symbols, which is all that strip leaves, has no local ones. */
        symbols->has_all_globals = symbols->has_all_globals || local;
        bool is_internal = local && is_internal_symbol(name);
        if ((found.size || is_internal) && is_code(elf, section, &symbol)) {
            symbols->complete = symbols->complete || (local && !is_internal);
            ARRAY_PUSH(symbols->code, found);
        } else if (section != SHN_UNDEF && is_haskell_closure(name)) {
            ARRAY_PUSH(symbols->closures, found);
        }
        /* No library needs this one, so a program that exports it was linked to export them all. */
        if (equal(name, "ZCMain_main_closure"))
            symbols->has_all_globals = true;
    }
    symbols_sort(&symbols->code);
    size_internal_symbols(&symbols->code);
    symbols_sort(&symbols->closures);
}

void symbols_init(struct symbols *symbols, const char *path, int fd, bool may_download)
{
    static Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    callbacks.find_elf = dwfl_build_id_find_elf;
    callbacks.section_address = dwfl_offline_section_address;
    *symbols = (struct symbols){.session = dwfl_begin(&callbacks), .may_download = may_download};
    AUTO_CLOSE int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (!symbols->session || copy < 0)
        return;
    symbols->module = dwfl_report_elf(symbols->session, path, path, copy, 0, true);
    if (!symbols->module)
        return;
    fd_take(&copy); /* libdw owns it now. */
    dwfl_report_end(symbols->session, NULL, NULL);
    void **data;
    dwfl_module_info(symbols->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = symbols; /* find_debug_file gets this. */
    dwfl_module_getelf(symbols->module, &symbols->bias);
    read_symbols(symbols);
}

void symbols_deinit(struct symbols *symbols)
{
    if (symbols->session)
        dwfl_end(symbols->session);
    free(symbols->code.items);
    free(symbols->closures.items);
}

size_t symbols_before(const struct symbol_list *list, uint64_t address)
{
    return count_up_to(list->items, list->count, sizeof *list->items, address);
}

bool symbols_share_module(const char *one, const char *other)
{
    return one && other && span_equal(haskell_module_of(one), haskell_module_of(other));
}
