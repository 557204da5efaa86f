#include "ghc/rts/report_tokens.h"

#include <ctype.h>

/* Returns 0 past the end of TEXT. */
static int byte_at(struct span text, size_t at)
{
    return at < text.length ? (unsigned char)text.data[at] : 0;
}

bool token_is_number(struct span token)
{
    size_t first_digit = byte_at(token, 0) == '-' ? 1 : 0;
    return isdigit(byte_at(token, first_digit));
}

/* A comma or a point belongs to a number only if a digit follows it. */
static size_t number_length(struct span text)
{
    for (size_t length = 1;; length++) {
        int byte = byte_at(text, length);
        bool is_separator = (byte == ',' || byte == '.') && isdigit(byte_at(text, length + 1));
        if (!isdigit(byte) && !is_separator)
            return length;
    }
}

/* A capital after a small letter starts a new word, since "0.07sGen" was once two lines. */
static size_t word_length(struct span text)
{
    for (size_t length = 1;; length++) {
        int byte = byte_at(text, length);
        bool starts_word = isupper(byte) && islower(byte_at(text, length - 1));
        if (!isalpha(byte) || starts_word)
            return length;
    }
}

/* Returns the length of the token that starts TEXT, or 0 if none does. */
static size_t token_length(struct span text)
{
    if (token_is_number(text))
        return number_length(text);
    if (isalpha(byte_at(text, 0)))
        return word_length(text);
    return byte_at(text, 0) == ':' ? 1 : 0;
}

void tokens_init(struct tokens *tokens, struct span text)
{
    *tokens = (struct tokens){0};
    while (text.length) {
        size_t length = token_length(text);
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
