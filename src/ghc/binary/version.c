#include "ghc/binary/version.h"

#include <ctype.h>

#include "ghc-perf/base/memory.h"

#define PANIC_MESSAGE "(GHC version %s for %s)"

enum {
    RUNTIME_CODE_SIZE = 1 << 22, /* The runtime is linked last, within this many bytes of code. */
    CALL_SIZE = 32,              /* The arguments of one call are loaded this near to each other. */
};

bool is_ghc_version(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isdigit((unsigned char)text.data[i]) && text.data[i] != '.')
            return false;
    return text.length >= 3 && isdigit((unsigned char)text.data[0]) && span_find(text, ".");
}

/*
 * The runtime's version is an argument of its panic message, so the linker usually puts it just
 * before or just after that message. Returns a copy, or NULL.
 */
static char *version_beside_panic_message(struct span data)
{
    const char *at = span_find(data, PANIC_MESSAGE);
    if (!at)
        return NULL;
    struct span message = span_string_around(data, at);
    const char *before = message.data;
    const char *after = span_end(message);
    while (before > data.data && before[-1] == '\0')
        before--;
    while (after < span_end(data) && *after == '\0')
        after++;
    struct span previous = span_string_around(data, before);
    struct span next = span_string_around(data, after);
    if (is_ghc_version(previous))
        return span_dup(previous);
    return is_ghc_version(next) ? span_dup(next) : NULL;
}

/* GHC leaves "GHC VERSION" in the .comment section of its code. Returns a copy, or NULL. */
static char *version_in_comment(struct span comment)
{
    for (const char *at = comment.data; at < span_end(comment);) {
        struct span text = span_string_around(comment, at);
        at = span_end(text) + 1;
        if (span_eat(&text, "GHC ") && is_ghc_version(text))
            return span_dup(text);
    }
    return NULL;
}

struct section {
    struct span bytes;
    uint64_t address;
};

/*
 * Returns the string that the four bytes at OFFSET in CODE refer to, or an empty one. They may hold
 * its address, or its distance from their own end.
 */
static struct span string_referred_to(struct section code, size_t offset, struct section strings)
{
    int32_t field;
    if (offset >= code.bytes.length || code.bytes.length - offset < sizeof field)
        return span_of("");
    memcpy(&field, code.bytes.data + offset, sizeof field);
    uint64_t targets[] = {(uint64_t)field, code.address + offset + sizeof field + (uint64_t)field};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (targets[i] - strings.address >= strings.bytes.length)
            continue;
        struct span rest = span_skip(strings.bytes, targets[i] - strings.address);
        return span_head(rest, strnlen(rest.data, rest.length));
    }
    return span_of("");
}

/*
 * A linker merges equal strings, so the version may lie among those of a library that mentions it
 * too. The code that passes both to fprintf still ties it to the message. Returns a copy, or NULL.
 */
static char *version_passed_with_panic_message(const struct elf_file *file)
{
    struct section code = {elf_file_section(file, ".text"),
                           elf_file_section_address(file, ".text")};
    struct section strings = {elf_file_section(file, ".rodata"),
                              elf_file_section_address(file, ".rodata")};
    for (size_t back = 1; back <= RUNTIME_CODE_SIZE && back <= code.bytes.length; back++) {
        size_t offset = code.bytes.length - back;
        if (!span_starts(span_trim(string_referred_to(code, offset, strings)), PANIC_MESSAGE))
            continue;
        for (size_t near = offset + CALL_SIZE; near != offset - CALL_SIZE; near--) {
            struct span argument = string_referred_to(code, near, strings);
            if (is_ghc_version(argument))
                return span_dup(argument);
        }
    }
    return NULL;
}

char *ghc_version_in(const struct elf_file *file, struct span strings)
{
    char *version = version_beside_panic_message(strings);
    if (!version)
        version = version_in_comment(elf_file_section(file, ".comment"));
    return version ? version : version_passed_with_panic_message(file);
}
