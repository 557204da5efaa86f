/* Turns the symbols of C and C++ back into the names in the source code, for symbols/symbols.h. */
#include "ghc-perf/base/span.h"
#include "ghc-perf/base/system/lazy.h"
#include "ghc-perf/symbols/symbols.h"

/*
 * Returns NULL if the symbol cannot be demangled. The C++ library is loaded only when a C++ name
 * turns up, and a machine that runs such a program has the library.
 */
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
    /* These suffixes mark a copy, a piece or a version of a function, which keeps its name. */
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
