#include "ghc-perf/base/system/lazy.h"

#include <dlfcn.h>
#include <stddef.h>

/* Loads the library on the first call. Returns NULL if it cannot be loaded. */
static void *handle_of(struct lazy_library *library)
{
    if (library->tried)
        return library->handle;
    library->tried = true;
    for (size_t i = 0; i < COUNT_OF(library->names) && !library->handle; i++)
        if (library->names[i])
            library->handle = dlopen(library->names[i], RTLD_LAZY);
    return library->handle;
}

struct error *lazy_load(struct lazy_library *library)
{
    if (handle_of(library))
        return NULL;
    return error_new("this needs %s, which cannot be loaded; on Debian, install %s",
                     library->names[0], library->package);
}

void *lazy_find(struct lazy_library *library, const char *name)
{
    return handle_of(library) ? dlsym(library->handle, name) : NULL;
}

/*
 * Up to GCC 13 and LLVM 16, ASan guesses the extent of a loaded library's thread-local block from
 * its address. When it guesses wrong, the leak check crashes at exit (google/sanitizers#1322).
 */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}
