/* The symbols of Haskell code, whose names are Z-encoded: zdwinsert is $winsert. */
#pragma once

#include "ghc-perf/base/strbuf.h"

void zcode_decode(struct strbuf *out, struct span encoded);

struct haskell_name {
    char *package; /* "main" for the program's own modules */
    char *module, *name;
};

/* Reads [PACKAGE_]MODULE_NAME_info and its kin. False for any other symbol. */
bool haskell_name_init(struct haskell_name *name, const char *symbol);
void haskell_name_deinit(struct haskell_name *name);
/* The start of SYMBOL that names its package and module; empty if it is no Haskell name. */
struct span haskell_module_of(const char *symbol);
bool is_haskell_closure(const char *symbol);
/* Whether SYMBOL is the runtime's own Cmm code, which runs on the Haskell stack. */
bool is_stg_symbol(const char *symbol);
