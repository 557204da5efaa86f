/* Asks a compiler about itself. */
#include "ghc-perf/base/memory.h"
#include "ghc/build/tools.h"

struct error *compiler_version(const struct recipe *recipe, char *program, char **version)
{
    AUTO_STRBUF(text);
    TRY(recipe->run(recipe->data, (char *[]){program, "--numeric-version", NULL}, &text));
    *version = span_dup(span_trim(strbuf_span(&text)));
    return NULL;
}
