/* Reads the note in which GHC records how it linked an executable. */
#include <ctype.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/ghc/binary/binary.h"

/* Each mode's name on GHC's command line, and its constructor in the note. */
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

/* Takes a string as Haskell's `show` writes it. *REST starts just after the opening quote. */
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

/* Returns the mode whose constructor is WORD, or LINK_UNKNOWN. */
static enum link_mode mode_named(struct span word)
{
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++)
        if (span_is(word, modes[mode].constructor))
            return (enum link_mode)mode;
    return LINK_UNKNOWN;
}

/* Takes the next identifier off *REST, skipping strings. Returns an empty span at the end. */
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
    while (name.length && mode == LINK_UNKNOWN) {
        if (span_is(name, "Just") && span_eat(&info, " \"")) {
            free(flags);
            flags = take_shown_string(&info);
        }
        mode = mode_named(name);
        name = take_name(&info);
    }
    if (span_is(name, "liNoHsMain"))
        name = take_name(&info);
    /*
     * With -no-hs-main the program's own C code sets the runtime up, and sees argv first. The
     * note then says nothing certain about which flags the runtime will accept.
     */
    bool has_haskell_main = span_is(name, "False");
    free(binary->with_rtsopts);
    binary->with_rtsopts = NULL;
    binary->mode = LINK_UNKNOWN;
    if (has_haskell_main) {
        binary->with_rtsopts = TAKE(flags);
        binary->mode = mode;
    }
}
