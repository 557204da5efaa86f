#include "ghc-perf/run/expectation.h"

static bool is_ignored(const struct expectation *expectation, char byte)
{
    return expectation->ignores_line_breaks && (byte == '\n' || byte == '\r');
}

/* Returns the place of the next byte that has to come, or the length of the text. */
static size_t next_awaited(const struct expectation *expectation)
{
    const struct span *text = expectation->text;
    size_t place = expectation->matched;
    while (place < text->length && is_ignored(expectation, text->data[place]))
        place++;
    return place;
}

void expectation_feed(struct expectation *expectation, struct span bytes)
{
    const struct span *text = expectation->text;
    if (!text || expectation->differs)
        return;
    /* The program waits while we compare, so the usual case has to be fast. */
    if (span_equal(span_head(span_skip(*text, expectation->matched), bytes.length), bytes)) {
        expectation->matched += bytes.length;
        return;
    }
    for (size_t i = 0; i < bytes.length && !expectation->differs; i++) {
        if (is_ignored(expectation, bytes.data[i]))
            continue;
        size_t place = next_awaited(expectation);
        expectation->differs = place == text->length || text->data[place] != bytes.data[i];
        expectation->matched = expectation->differs ? place : place + 1;
    }
}

size_t expectation_mismatch(const struct expectation *expectation)
{
    const struct span *text = expectation->text;
    if (!text)
        return 0;
    size_t place = next_awaited(expectation);
    if (!expectation->differs && place == text->length)
        return 0;
    return span_line_number(*text, text->data + place);
}
