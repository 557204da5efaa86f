#include "ghc-perf/ghc/binary/binary.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"
#include "ghc/binary/version.h"

bool ghc_way_has(const char *way, const char *part)
{
    struct span rest = span_of(or_empty(way));
    struct span piece;
    while (span_split(&rest, "_", &piece))
        if (span_is(piece, part))
            return true;
    return false;
}

/*
 * Takes the way and the version from NAME, if it names a shared runtime such as
 * libHSrts_thr-ghc9.0.2.so or libHSrts-1.0.2_thr-ghc9.4.8.so. The first such name counts.
 */
static void read_library_name(struct ghc_binary *binary, struct span name)
{
    struct span library;
    if (binary->haskell || !span_eat(&name, "libHSrts") || !span_split(&name, "-ghc", &library))
        return;
    binary->haskell = true;
    binary->dynamic = true;
    const char *underscore = span_find(library, "_");
    struct span way_suffix = underscore ? span_between(underscore, span_end(library)) : span_of("");
    binary->way = xasprintf("rts%.*s_dyn", SPAN_ARG(way_suffix));
    struct span version;
    if (span_split(&name, ".so", &version) && is_ghc_version(version))
        binary->version = span_dup(version);
}

/* The runtime that goes with a library has the same ending, from the last "-ghc" or "_p-ghc" on. */
void ghc_binary_init_library(struct ghc_binary *binary, const char *name)
{
    const char *ending = "";
    bool profiling = false;
    for (const char *at = strstr(name, "-ghc"); at; at = strstr(at + 1, "-ghc")) {
        ending = at;
        profiling = span_ends(span_between(name, at), "_p");
    }
    AUTO_FREE char *runtime = xasprintf("libHSrts%s%s", profiling ? "_p" : "", ending);
    *binary = (struct ghc_binary){0};
    read_library_name(binary, span_of(runtime));
}

/* Every static runtime, stripped or not, holds the strings of +RTS --info close together. */
static void read_static_runtime(struct ghc_binary *binary, struct span data)
{
    enum { INFO_STRINGS_SIZE = 1024 };
    const char *banner = span_find(data, "(\"GHC RTS\", \"YES\")");
    if (!banner || !span_starts(span_trim(span_string_around(data, banner)), "[("))
        return;
    binary->haskell = true;
    struct span info_strings = span_head(span_between(banner, span_end(data)), INFO_STRINGS_SIZE);
    const char *way = span_find(info_strings, "rts_");
    if (way && span_string_around(data, way).data == way)
        binary->way = span_dup(span_string_around(data, way));
}

/* Whether NAME is such as ghc, ghc-9.6.6 or ghc-stage2. */
static bool is_compiler_name(struct span name)
{
    if (span_is(name, "ghc"))
        return true;
    return span_eat(&name, "ghc-") && (is_ghc_version(name) || span_starts(name, "stage"));
}

/* The compiler either needs the shared ghc library, or holds that library's banner in DATA. */
static bool has_compiler_library(const struct strvec *needed, struct span data)
{
    const char *prefix = "libHSghc-";
    for (size_t i = 0; i < needed->count; i++) {
        const char *library = needed->items[i];
        if (starts_with(library, prefix) && isdigit((unsigned char)library[strlen(prefix)]))
            return true;
    }
    return span_find(data, "The Glorious Glasgow Haskell Compilation System") != NULL;
}

void ghc_binary_init(struct ghc_binary *binary, const struct elf_file *file, const char *name)
{
    *binary = (struct ghc_binary){0};
    AUTO_STRVEC(needed);
    elf_file_needed(file, &needed);
    for (size_t i = 0; i < needed.count; i++)
        read_library_name(binary, span_of(needed.items[i]));
    struct span data = elf_file_section(file, ".rodata");
    if (!data.length)
        data = elf_file_bytes(file);
    if (!binary->haskell)
        read_static_runtime(binary, data);
    if (!binary->haskell)
        return;

    if (!binary->version)
        binary->version = ghc_version_in(file, data);
    ghc_binary_read_link_info(binary, elf_file_note(file, ".debug-ghc-link-info", "GHC link info"));
    binary->compiler = is_compiler_name(span_of(name)) && has_compiler_library(&needed, data);
    /* GHC itself ships stripped of that note, but it is always linked with -rtsopts=all. */
    if (binary->mode == LINK_UNKNOWN && binary->compiler)
        binary->mode = LINK_ALL;
    binary->harness = harness_of_program(&needed, data);
    const char *symbols = binary->dynamic ? ".dynstr" : ".strtab";
    binary->forks = span_find(elf_file_section(file, symbols), "ziCommon_forkProcess") != NULL;
}

void ghc_binary_deinit(struct ghc_binary *binary)
{
    free(binary->version);
    free(binary->way);
    free(binary->with_rtsopts);
    *binary = (struct ghc_binary){0};
}

bool is_haskell_library(const char *name)
{
    return starts_with(name, "libHS");
}

bool is_runtime_library(const char *name)
{
    return starts_with(name, "libHSrts");
}
