/* The report of `events`. */
#pragma once

#include "ghc-perf/counters/plan.h"
#include "ghc-perf/render/style.h"

/* An event of the catalogue, and what trying it gave. */
struct tried_event {
    const struct event_entry *entry;
    struct counter counter;
};

void events_render(struct strbuf *out, const struct style *style, const struct tried_event *events,
                   size_t count);
