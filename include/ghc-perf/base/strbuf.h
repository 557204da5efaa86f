/* A growable string. It ends in NUL, and may hold other NULs. All zeroes is the empty string. */
#pragma once

#include "ghc-perf/base/compiler.h"
#include "ghc-perf/base/span.h"

struct strbuf {
    char *data;
    size_t length, capacity;
};

void strbuf_deinit(struct strbuf *buffer);
#define AUTO_STRBUF(name) AUTO(strbuf_deinit) struct strbuf name = {0}

void strbuf_add(struct strbuf *buffer, struct span bytes);
void strbuf_puts(struct strbuf *buffer, const char *text);
void strbuf_putc(struct strbuf *buffer, char byte);
void strbuf_repeat(struct strbuf *buffer, char byte, size_t count);
void strbuf_printf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds SEPARATOR unless the buffer is empty, then TEXT. */
void strbuf_list(struct strbuf *buffer, const char *separator, const char *text);
/* Makes room for COUNT more bytes, and returns where they go. Call strbuf_resize once they are in.
 */
char *strbuf_reserve(struct strbuf *buffer, size_t count);
/* Sets the length, for which there must be room already. */
void strbuf_resize(struct strbuf *buffer, size_t length);
void strbuf_drop_front(struct strbuf *buffer, size_t count);
/* Returns the contents for the caller to free, and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buffer);

static inline const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline struct span strbuf_span(const struct strbuf *buffer)
{
    return (struct span){strbuf_text(buffer), buffer->length};
}
