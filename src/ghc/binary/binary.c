#include "ghc-perf/ghc/binary/binary.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"

bool ghc_way_has(const char *way, const char *part)
{
    struct span rest = span_of(or_empty(way));
    struct span piece;
    while (span_split(&rest, "_", &piece))
        if (span_is(piece, part))
            return true;
    return false;
}

/* Whether TEXT looks like "9.6" or "9.6.6". */
static bool is_version(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isdigit((unsigned char)text.data[i]) && text.data[i] != '.')
            return false;
    return text.length >= 3 && isdigit((unsigned char)text.data[0]) && span_find(text, ".");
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
    if (span_split(&name, ".so", &version) && is_version(version))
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

/* Returns the NUL-terminated string in DATA that holds the byte AT. */
static struct span string_around(struct span data, const char *at)
{
    const char *nul_before = memrchr(data.data, '\0', (size_t)(at - data.data));
    const char *nul_after = memchr(at, '\0', (size_t)(span_end(data) - at));
    const char *start = nul_before ? nul_before + 1 : data.data;
    const char *end = nul_after ? nul_after : span_end(data);
    return span_between(start, end);
}

/*
 * The runtime's version is an argument of its panic message, so the linker usually puts it just
 * before or just after that message. Returns a copy, or NULL.
 */
static char *version_beside_panic_message(struct span data)
{
    const char *at = span_find(data, "(GHC version %s for %s)");
    if (!at)
        return NULL;
    struct span message = string_around(data, at);
    const char *before = message.data;
    const char *after = span_end(message);
    while (before > data.data && before[-1] == '\0')
        before--;
    while (after < span_end(data) && *after == '\0')
        after++;
    struct span previous = string_around(data, before);
    struct span next = string_around(data, after);
    if (is_version(previous))
        return span_dup(previous);
    return is_version(next) ? span_dup(next) : NULL;
}

/* Every static runtime, stripped or not, holds the strings of +RTS --info close together. */
static void read_static_runtime(struct ghc_binary *binary, struct span data)
{
    enum { INFO_STRINGS_SIZE = 1024 };
    const char *banner = span_find(data, "(\"GHC RTS\", \"YES\")");
    if (!banner || !span_starts(span_trim(string_around(data, banner)), "[("))
        return;
    binary->haskell = true;
    binary->version = version_beside_panic_message(data);
    struct span info_strings = span_head(span_between(banner, span_end(data)), INFO_STRINGS_SIZE);
    const char *way = span_find(info_strings, "rts_");
    if (way && string_around(data, way).data == way)
        binary->way = span_dup(string_around(data, way));
}

/* GHC leaves "GHC VERSION" in the .comment section of its code. Returns a copy, or NULL. */
static char *version_in_comment(struct span comment)
{
    for (const char *at = comment.data; at < span_end(comment);) {
        struct span text = string_around(comment, at);
        at = span_end(text) + 1;
        if (span_eat(&text, "GHC ") && is_version(text))
            return span_dup(text);
    }
    return NULL;
}

/* Whether NAME is such as ghc, ghc-9.6.6 or ghc-stage2. */
static bool is_compiler_name(struct span name)
{
    if (span_is(name, "ghc"))
        return true;
    return span_eat(&name, "ghc-") && (is_version(name) || span_starts(name, "stage"));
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

    /* A linker that reorders strings parts the version from the panic message. */
    if (!binary->version)
        binary->version = version_in_comment(elf_file_section(file, ".comment"));
    ghc_binary_read_link_info(binary, elf_file_note(file, ".debug-ghc-link-info", "GHC link info"));
    binary->compiler = is_compiler_name(span_of(name)) && has_compiler_library(&needed, data);
    /* GHC itself ships stripped of that note, but it is always linked with -rtsopts=all. */
    if (binary->mode == LINK_UNKNOWN && binary->compiler)
        binary->mode = LINK_ALL;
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
