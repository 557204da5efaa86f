#include "ghc/rts/report_tokens.h"

#include <ctype.h>

static int byte_at(struct span text, size_t at)
{
    return at < text.length ? (unsigned char)text.data[at] : 0;
}

bool token_is_number(struct span token)
{
    return isdigit(byte_at(token, byte_at(token, 0) == '-'));
}

static size_t number_length(struct span text)
{
    size_t length = 1;
    while (isdigit(byte_at(text, length)) ||
           ((byte_at(text, length) == ',' || byte_at(text, length) == '.') &&
            isdigit(byte_at(text, length + 1))))
        length++;
    return length;
}

/* A capital after a small letter starts a new word: "0.07sGen" was two lines. */
static size_t word_length(struct span text)
{
    size_t length = 1;
    while (isalpha(byte_at(text, length)) &&
           !(islower(byte_at(text, length - 1)) && isupper(byte_at(text, length))))
        length++;
    return length;
}

void tokens_init(struct tokens *tokens, struct span text)
{
    *tokens = (struct tokens){0};
    while (text.length) {
        size_t length = token_is_number(text)       ? number_length(text)
                        : isalpha(byte_at(text, 0)) ? word_length(text)
                                                    : byte_at(text, 0) == ':';
        if (length)
            ARRAY_PUSH(*tokens, span_head(text, length));
        text = span_skip(text, length ? length : 1);
    }
}

void tokens_deinit(struct tokens *tokens)
{
    free(tokens->items);
    *tokens = (struct tokens){0};
}
