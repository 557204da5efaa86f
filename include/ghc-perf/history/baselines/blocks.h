/* The "Metric Increase" and "Metric Decrease" blocks of commit messages, read as GHC reads them. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"
#include "ghc-perf/history/notes/lines.h"

struct block {
    bool increase;
    struct strvec metrics; /* none stands for all */
    char *env, *way;       /* NULL stands for any */
    struct strvec tests;
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

void blocks_parse(struct blocks *blocks, struct span message);
void blocks_deinit(struct blocks *blocks);

struct metric_change {
    const char *test;
    const char *metric; /* our label */
    enum stage stage;
    bool increase;
};

bool blocks_accept(const struct blocks *blocks, struct note_scope scope,
                   struct metric_change change);
/* Adds the blocks that would accept these changes: at most one for each direction. */
void blocks_write(struct strbuf *out, const struct metric_change *changes, size_t count);
