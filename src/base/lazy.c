#include "ghc-perf/base/lazy.h"

#include <dlfcn.h>
#include <stddef.h>

static void *handle_of(struct lazy_library *library)
{
    for (size_t i = 0; i < COUNT_OF(library->names) && !library->tried && !library->handle; i++)
        library->handle = library->names[i] ? dlopen(library->names[i], RTLD_LAZY) : NULL;
    library->tried = true;
    return library->handle;
}

struct error *lazy_load(struct lazy_library *library)
{
    return handle_of(library)
               ? NULL
               : error_new("this needs %s, which cannot be loaded; on Debian, install %s",
                           library->names[0], library->package);
}

void *lazy_find(struct lazy_library *library, const char *name)
{
    return handle_of(library) ? dlsym(library->handle, name) : NULL;
}
