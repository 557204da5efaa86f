#include "ghc-perf/results/encodings/encoding.h"

struct error *source_file_error(const struct source_file *source, const char *position,
                                struct error *error)
{
    if (!error)
        return NULL;
    return error_at(error, "%s:%zu", source->path, span_line_number(source->text, position));
}

void source_file_warn(const struct source_file *source, const char *position, const char *message)
{
    warner_say(source->warner, "%s:%zu: %s", source->path, span_line_number(source->text, position),
               message);
}
