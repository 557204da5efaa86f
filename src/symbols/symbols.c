#include "ghc-perf/symbols/symbols.h"

#include <dwarf.h>
#include <fcntl.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/base/system/lazy.h"
#include "ghc-perf/ghc/binary/zcode.h"

/* libdw asks the servers that this variable names, unless it is hidden for the call. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    static const char variable[] = "DEBUGINFOD_URLS";
    const struct symbols *symbols = *data;
    const char *servers = symbols->may_download ? NULL : getenv(variable);
    AUTO_FREE char *hidden = servers ? xstrdup(servers) : NULL;
    if (hidden)
        setenv(variable, "", 1);
    int fd = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (hidden)
        setenv(variable, hidden, 1);
    return fd;
}

static int in_order(const void *a, const void *b)
{
    const struct symbol *left = a;
    const struct symbol *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return left->rank != right->rank ? (left->rank < right->rank ? -1 : 1)
                                     : strcmp(left->name, right->name);
}

void symbols_sort(struct symbol_list *list)
{
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, in_order);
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
    if (section == SHN_UNDEF || section == (GElf_Word)-1 || !symbol->st_size || type == STT_TLS)
        return false;
    /* GHC marks code that follows an info table as an object. */
    return type == STT_FUNC ||
           (gelf_getshdr(elf_getscn(elf, section), &header) && (header.sh_flags & SHF_EXECINSTR));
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
        struct symbol found = {address - symbols->bias, symbol.st_size, name,
                               (unsigned)strspn(name, "_") * 2 + local};
        symbols->unstripped = symbols->unstripped || local;
        if (is_code(elf, section, &symbol)) {
            symbols->complete = symbols->complete || local;
            ARRAY_PUSH(symbols->code, found);
        } else if (section != SHN_UNDEF && is_haskell_closure(name)) {
            ARRAY_PUSH(symbols->closures, found);
        }
    }
    symbols_sort(&symbols->code);
    symbols_sort(&symbols->closures);
}

void symbols_init(struct symbols *symbols, const char *path, int fd, bool may_download)
{
    static Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    callbacks.find_elf = dwfl_build_id_find_elf;
    callbacks.section_address = dwfl_offline_section_address;
    *symbols = (struct symbols){.session = dwfl_begin(&callbacks), .may_download = may_download};
    AUTO_CLOSE int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    symbols->module = symbols->session && copy >= 0
                          ? dwfl_report_elf(symbols->session, path, path, copy, 0, true)
                          : NULL;
    if (!symbols->module)
        return;
    fd_take(&copy);
    dwfl_report_end(symbols->session, NULL, NULL);
    void **data;
    dwfl_module_info(symbols->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = symbols;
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
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* clang writes no index of addresses, and then each unit must be asked. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
    enum { MOST_UNITS_ASKED = 2000 };
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    Dwarf_CU *next = NULL;
    for (int asked = 0; asked < MOST_UNITS_ASKED &&
                        dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;
         asked++)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

char *symbols_line(struct symbols *symbols, uint64_t address, uint64_t start)
{
    /* Asked through the module, libdw would give the last line of whichever unit comes before. */
    Dwarf_Addr bias;
    Dwarf *dwarf = symbols->module ? dwfl_module_getdwarf(symbols->module, &bias) : NULL;
    Dwarf_Die unit;
    if (!dwarf || !find_unit(dwarf, address + symbols->bias - bias, &unit))
        return NULL;
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address + symbols->bias - bias);
    /* GHC gives some functions no lines, and the nearest row is then another's. */
    Dwarf_Addr row = 0;
    const char *file =
        line && dwarf_lineaddr(line, &row) == 0 && row >= start + symbols->bias - bias
            ? dwarf_linesrc(line, NULL, NULL)
            : NULL;
    int number = 0;
    return file && dwarf_lineno(line, &number) == 0 && number > 0
               ? xasprintf("%s:%d", path_base(file), number)
               : NULL;
}

bool symbols_procedure(struct symbols *symbols, uint64_t address, struct procedure *procedure)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = symbols->module ? dwfl_module_getdwarf(symbols->module, &bias) : NULL;
    Dwarf_Addr shift = dwarf ? symbols->bias - bias : 0;
    Dwarf_Die unit;
    Dwarf_Die entry;
    if (!dwarf || !find_unit(dwarf, address + shift, &unit) || dwarf_child(&unit, &entry) != 0)
        return false;
    /* GHC's entries give the extent of their first block alone, but every procedure has one. */
    Dwarf_Addr start = 0;
    const char *name = NULL;
    do {
        Dwarf_Addr low;
        if (dwarf_tag(&entry) != DW_TAG_subprogram || dwarf_lowpc(&entry, &low) != 0)
            continue;
        low += low % 8 == 7; /* some versions start a byte early, for the sake of debuggers */
        if (low <= address + shift && low > start) {
            start = low;
            name = dwarf_diename(&entry);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
    if (start)
        *procedure = (struct procedure){start - shift, name,
                                        symbols_line(symbols, start - shift, start - shift - 1)};
    return start != 0;
}

void procedure_deinit(struct procedure *procedure)
{
    free(procedure->place);
}

/* The C++ library is loaded only if a C++ name turns up; a program that has one has the library. */
static char *demangle(const char *symbol)
{
    static char *(*demangler)(const char *, char *, size_t *, int *);
#ifdef HAVE_DEMANGLER
    static struct lazy_library library = {"libstdc++6", {"libstdc++.so.6"}};
    if (!demangler)
        *(void **)&demangler = lazy_find(&library, "__cxa_demangle");
#endif
    int status;
    return demangler ? demangler(symbol, NULL, NULL, &status) : NULL;
}

char *symbol_display_name(const char *symbol)
{
    /* The compiler's copies and pieces of a function are still that function. */
    static const char *const marks[] = {".constprop", ".isra",  ".part.", ".cold",
                                        ".lto_priv",  ".llvm.", "@"};
    AUTO_FREE char *plain = xstrdup(symbol);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char *mark = strstr(plain + 1, marks[i]);
        if (mark)
            *mark = '\0';
    }
    char *demangled = starts_with(plain, "_Z") ? demangle(plain) : NULL;
    return demangled ? demangled : TAKE(plain);
}
