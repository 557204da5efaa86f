/* Reads the collections and the heap samples of a GHC eventlog, in one pass. */
#pragma once

#include "ghc-perf/ghc/trace/collections.h"
#include "ghc-perf/results/heap_profile.h"

/* Its texts point into the file, and are empty if that lacks them. */
struct eventlog {
    struct collections collections; /* In order of time. */
    struct heap_profile profile;    /* If it has a census, the largest is described. */
    struct span runtime;            /* Its version and way, as in "GHC-9.6.6 rts_thr". */
    struct span arguments;          /* The program and its arguments, each followed by a NUL. */
    double allocated_bytes;         /* By the last report of each capability; 0 if there is none. */
    bool is_cut_short;              /* It lacks its end, and is read as far as it goes. */
};

bool is_eventlog(struct span bytes);
/* It fails if the file is damaged. The message has the offset. */
MUST_USE struct error *eventlog_init(struct eventlog *log, struct span bytes);
void eventlog_deinit(struct eventlog *log);
