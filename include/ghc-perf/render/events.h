/* Writes the report of `ghc-perf events`, as text, Markdown or JSON. */
#pragma once

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/render/style.h"

/* An event of the catalogue, and the counter that came of trying to open it. */
struct tried_event {
    const struct event_entry *entry;
    struct counter counter;
};

void events_render(struct strbuf *out, const struct style *style, const struct tried_event *events,
                   size_t count);
