/*
 * Reads the symbols of Haskell code.
 *
 * GHC names a symbol [PACKAGE_]MODULE_NAME_SUFFIX, where the suffix is such as info or closure.
 * Each part is Z-encoded: a character that an assembler would refuse is written as a short code
 * that starts with z or Z, so $winsert becomes zdwinsert. A binding that its module does not export
 * has a symbol only under -fexpose-internal-symbols, which is _[PACKAGE_]MODULE_NAME_UNIQUE_SUFFIX.
 */
#pragma once

#include "ghc-perf/base/strbuf.h"

/* Adds the decoded form of ENCODED to OUT. A z or Z that starts no code stands for itself. */
void zcode_decode(struct strbuf *out, struct span encoded);

/* The decoded parts of a symbol. */
struct haskell_name {
    char *package; /* This is "main" for the program's own modules. */
    char *module, *name;
    char *unique; /* Such as "r2nm" for an internal symbol, and otherwise NULL. */
};

/* Returns false, and leaves NAME zeroed, if SYMBOL is not that of a Haskell definition. */
bool haskell_name_init(struct haskell_name *name, const char *symbol);
void haskell_name_deinit(struct haskell_name *name);
/* Returns the start of SYMBOL that names its package and module; empty if it is no Haskell name. */
struct span haskell_module_of(const char *symbol);
/* Whether SYMBOL is one that -fexpose-internal-symbols adds. GHC gives those no size. */
bool is_internal_symbol(const char *symbol);
/* Whether SYMBOL is a Haskell definition's static closure, which is data and not code. */
bool is_haskell_closure(const char *symbol);
/* Whether SYMBOL is the runtime's own Cmm code, which runs on the Haskell stack. */
bool is_stg_symbol(const char *symbol);
/* Whether SYMBOL is named as a library's primitive operations are, which are Cmm code too. */
bool is_primitive_operation(const char *symbol);
/* Whether SYMBOL is C code that GHC wrote for the FFI. Its whole name is Z-encoded. */
bool is_ffi_stub(const char *symbol);
