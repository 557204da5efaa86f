/*
 * Marking follows pointers from the roots of a scanned snapshot, breadth first, and gives each
 * object the path by which it is first reached. The roots are taken in this order: CAFs and stable
 * pointers, threads, and weak pointers. A second pass finds the objects that have several holders.
 *
 * It checks the scan, as every pointer must lead to an object that the scan found. The scan checks
 * it in turn, as every object must be reached.
 */
#pragma once

#include "heap/paths.h"
#include "heap/scan.h"

struct marking_result {
    uint64_t traced_words;
    uint64_t pinned_words_in_use;
    uint64_t strays; /* The pointers that led to no object, and the frames that made no sense. */
};

/* PATHS starts empty. This also adds the counts of pinned objects to the scan's totals. */
struct marking_result mark_heap(struct scan *scan, struct paths *paths);
