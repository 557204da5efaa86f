#include "ghc-perf/ghc/binary/binary.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"

static const struct {
    const char *name, *constructor;
} modes[] = {
    [LINK_UNKNOWN] = {"unknown", "?"},
    [LINK_SOME] = {"some", "RtsOptsSafeOnly"},
    [LINK_ALL] = {"all", "RtsOptsAll"},
    [LINK_NONE] = {"none", "RtsOptsNone"},
    [LINK_IGNORE] = {"ignore", "RtsOptsIgnore"},
    [LINK_IGNORE_ALL] = {"ignoreAll", "RtsOptsIgnoreAll"},
};

const char *link_mode_name(enum link_mode mode)
{
    return modes[mode].name;
}

bool ghc_way_has(const char *way, const char *part)
{
    struct span rest = span_of(way ? way : "");
    struct span piece;
    while (span_split(&rest, "_", &piece))
        if (span_is(piece, part))
            return true;
    return false;
}

/* Takes a string as Haskell's `show` writes it, from after its opening quote. */
static char *take_shown_string(struct span *rest)
{
    struct strbuf text = {0};
    while (rest->length && !span_eat(rest, "\"")) {
        if (span_eat(rest, "\\&"))
            continue;
        if (span_starts(*rest, "\\\"") || span_starts(*rest, "\\\\"))
            *rest = span_skip(*rest, 1);
        strbuf_putc(&text, rest->data[0]);
        *rest = span_skip(*rest, 1);
    }
    return strbuf_take(&text);
}

/* The mode that WORD names, or LINK_UNKNOWN. */
static enum link_mode mode_named(struct span word)
{
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++)
        if (span_is(word, modes[mode].constructor))
            return (enum link_mode)mode;
    return LINK_UNKNOWN;
}

/* Takes the next name off *REST, and passes over strings. The name is empty at the end. */
static struct span take_name(struct span *rest)
{
    while (rest->length && !isalpha((unsigned char)rest->data[0])) {
        if (span_eat(rest, "\""))
            free(take_shown_string(rest));
        else
            *rest = span_skip(*rest, 1);
    }
    size_t length = 0;
    while (length < rest->length && isalnum((unsigned char)rest->data[length]))
        length++;
    struct span name = span_head(*rest, length);
    *rest = span_skip(*rest, length);
    return name;
}

/*
 * The note is a value as `show` writes it. Up to GHC 9 that is a tuple, which ends
 *     ...],Just "FLAGS",RtsOptsAll,NO_HS_MAIN,[...],[...])
 * and from GHC 10 it is a record with the same constructors in the same order:
 *     ..., liRtsOpts = Just "FLAGS", liRtsOptsEnabled = RtsOptsAll, liNoHsMain = False, ...}
 */
void ghc_binary_read_link_info(struct ghc_binary *binary, struct span info)
{
    enum link_mode mode = LINK_UNKNOWN;
    AUTO_FREE char *flags = NULL;
    struct span name = take_name(&info);
    for (; name.length && mode == LINK_UNKNOWN; name = take_name(&info)) {
        if (span_is(name, "Just") && span_eat(&info, " \"")) {
            free(flags);
            flags = take_shown_string(&info);
        }
        mode = mode_named(name);
    }
    if (span_is(name, "liNoHsMain"))
        name = take_name(&info);
    /* With -no-hs-main the program's own C code sets the runtime up, and sees argv first. */
    bool has_haskell_main = span_is(name, "False");
    free(binary->with_rtsopts);
    binary->mode = has_haskell_main ? mode : LINK_UNKNOWN;
    binary->with_rtsopts = has_haskell_main ? TAKE(flags) : NULL;
}

static bool is_version(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isdigit((unsigned char)text.data[i]) && text.data[i] != '.')
            return false;
    return text.length >= 3 && isdigit((unsigned char)text.data[0]) && span_find(text, ".");
}

/* Reads a name such as libHSrts_thr-ghc9.0.2.so or libHSrts-1.0.2_thr-ghc9.4.8.so. */
static void read_library_name(struct ghc_binary *binary, struct span name)
{
    struct span library;
    if (!span_eat(&name, "libHSrts") || !span_split(&name, "-ghc", &library) || binary->haskell)
        return;
    const char *suffix = span_find(library, "_");
    library = span_between(suffix ? suffix : span_end(library), span_end(library));
    binary->haskell = binary->dynamic = true;
    binary->way = xasprintf("rts%.*s_dyn", SPAN_ARG(library));
    struct span version;
    if (span_split(&name, ".so", &version) && is_version(version))
        binary->version = span_dup(version);
}

void ghc_binary_init_library(struct ghc_binary *binary, const char *name)
{
    const char *suffix = NULL;
    for (const char *at = name; (at = strstr(at, "-ghc")); at++)
        suffix = at;
    bool profiling = suffix && span_ends(span_between(name, suffix), "_p");
    AUTO_FREE char *runtime =
        xasprintf("libHSrts%s%s", profiling ? "_p" : "", suffix ? suffix : "");
    *binary = (struct ghc_binary){0};
    read_library_name(binary, span_of(runtime));
}

/* The NUL-terminated string in DATA that holds the byte AT. */
static struct span string_around(struct span data, const char *at)
{
    const char *before = memrchr(data.data, '\0', (size_t)(at - data.data));
    const char *after = memchr(at, '\0', (size_t)(span_end(data) - at));
    return span_between(before ? before + 1 : data.data, after ? after : span_end(data));
}

/* The runtime's version is an argument of its panic message, and is stored next to it. */
static char *find_version(struct span data)
{
    const char *at = span_find(data, "(GHC version %s for %s)");
    if (!at)
        return NULL;
    struct span message = string_around(data, at);
    const char *before = message.data;
    const char *after = span_end(message);
    while (before > data.data && !before[-1])
        before--;
    while (after < span_end(data) && !*after)
        after++;
    if (is_version(string_around(data, before)))
        return span_dup(string_around(data, before));
    return is_version(string_around(data, after)) ? span_dup(string_around(data, after)) : NULL;
}

/* The strings of +RTS --info stand together; they are in every static runtime, stripped or not. */
static void read_static_runtime(struct ghc_binary *binary, struct span data)
{
    const char *banner = span_find(data, "(\"GHC RTS\", \"YES\")");
    if (!banner || !span_starts(span_trim(string_around(data, banner)), "[("))
        return;
    binary->haskell = true;
    binary->version = find_version(data);
    struct span near = span_head(span_between(banner, span_end(data)), 1024);
    const char *way = span_find(near, "rts_");
    if (way && string_around(data, way).data == way)
        binary->way = span_dup(string_around(data, way));
}

/* GHC signs the code that it makes; the linker may have parted the version from the message. */
static char *signed_version(struct span comment)
{
    for (const char *at = comment.data; at < span_end(comment);) {
        struct span text = string_around(comment, at);
        at = span_end(text) + 1;
        if (span_eat(&text, "GHC ") && is_version(text))
            return span_dup(text);
    }
    return NULL;
}

/* GHC itself ships stripped, but its build system always links it with -rtsopts=all. */
static bool is_compiler(const char *name, const struct strvec *needed, struct span data)
{
    struct span rest = span_of(name);
    if (!span_eat(&rest, "ghc") ||
        (rest.length &&
         !(span_eat(&rest, "-") && (is_version(rest) || span_starts(rest, "stage")))))
        return false;
    for (size_t i = 0; i < needed->count; i++)
        if (starts_with(needed->items[i], "libHSghc-") &&
            isdigit((unsigned char)needed->items[i][9]))
            return true;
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
        binary->version = signed_version(elf_file_section(file, ".comment"));
    ghc_binary_read_link_info(binary, elf_file_note(file, ".debug-ghc-link-info", "GHC link info"));
    binary->compiler = is_compiler(name, &needed, data);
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
