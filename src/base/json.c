#include "ghc-perf/base/json.h"

#include <math.h>

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/text.h"

/* A whole number below this fits a json_int_t with room to spare. */
#define INTEGER_LIMIT 0x1p62

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    AUTO_STRBUF(valid);
    struct span rest = span_of(text);
    struct utf8_character next;
    while (utf8_next(&rest, &next))
        utf8_encode(&valid, next.code);
    return json_string(strbuf_text(&valid));
}

json_t *json_texts(const struct strvec *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(list, json_text(texts->items[i]));
    return list;
}

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    if (value == trunc(value) && fabs(value) < INTEGER_LIMIT)
        return json_integer((json_int_t)value);
    return json_real(value);
}

void json_render(struct strbuf *out, json_t *root)
{
    AUTO_FREE char *text =
        json_dumps(root, JSON_INDENT(1) | JSON_PRESERVE_ORDER | JSON_ENSURE_ASCII);
    json_decref(root);
    if (!text)
        out_of_memory();
    strbuf_puts(out, text);
    strbuf_putc(out, '\n');
}

const char *json_text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return or_empty(text);
}

struct error *json_parse(const char *path, struct span text, json_t **root)
{
    json_error_t problem;
    *root = json_loadb(text.data, text.length, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES,
                       &problem);
    if (*root)
        return NULL;
    if (json_error_code(&problem) == json_error_stack_overflow)
        return error_new("%s:%d: this JSON is nested more than %d levels deep", path, problem.line,
                         JSON_PARSER_MAX_DEPTH);
    return error_new("%s:%d: not JSON: %s", path, problem.line, problem.text);
}
