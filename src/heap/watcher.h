/*
 * The watcher that takes censuses. It stops the program at the end of a major collection, copies
 * the heap, and lets the program go. Another thread of the tracer then analyses the copy. It
 * follows the first Haskell process of each run, and keeps the profile of the last run.
 */
#pragma once

#include "ghc-perf/heap/profiling.h"

/* The watcher does its work in the tracer's process, so ours need only free it. */
struct watcher *heap_watcher_create(const struct heap_plan *plan);
