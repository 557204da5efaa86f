#include "ghc-perf/base/strbuf.h"

#include "ghc-perf/base/memory.h"

void strbuf_deinit(struct strbuf *buffer)
{
    free(buffer->data);
    *buffer = (struct strbuf){0};
}

char *strbuf_reserve(struct strbuf *buffer, size_t count)
{
    buffer->data = array_reserve(buffer->data, &buffer->capacity, buffer->length + count + 1, 1);
    return buffer->data + buffer->length;
}

void strbuf_resize(struct strbuf *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

void strbuf_add(struct strbuf *buffer, struct span bytes)
{
    if (!bytes.length)
        return;
    memcpy(strbuf_reserve(buffer, bytes.length), bytes.data, bytes.length);
    strbuf_resize(buffer, buffer->length + bytes.length);
}

void strbuf_puts(struct strbuf *buffer, const char *text)
{
    strbuf_add(buffer, span_of(text));
}

void strbuf_putc(struct strbuf *buffer, char byte)
{
    strbuf_add(buffer, (struct span){&byte, 1});
}

void strbuf_repeat(struct strbuf *buffer, char byte, size_t count)
{
    memset(strbuf_reserve(buffer, count), byte, count);
    strbuf_resize(buffer, buffer->length + count);
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = xvasprintf(format, args);
    va_end(args);
    strbuf_puts(buffer, text);
}

void strbuf_list(struct strbuf *buffer, const char *separator, const char *text)
{
    if (buffer->length)
        strbuf_puts(buffer, separator);
    strbuf_puts(buffer, text);
}

void strbuf_drop_front(struct strbuf *buffer, size_t count)
{
    if (!count)
        return;
    memmove(buffer->data, buffer->data + count, buffer->length - count);
    strbuf_resize(buffer, buffer->length - count);
}

char *strbuf_take(struct strbuf *buffer)
{
    char *text = buffer->length ? TAKE(buffer->data) : xstrdup("");
    strbuf_deinit(buffer);
    return text;
}
