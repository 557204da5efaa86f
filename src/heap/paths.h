/*
 * The folded paths from the roots to the objects, as a tree whose nodes are classes. An object is
 * counted at the node by which it was first reached.
 *
 * A step that repeats one further up the path leads back to that node, so a list or a tree of any
 * length is one node. A path that grows too long all the same loses its middle.
 */
#pragma once

#include "ghc-perf/base/word_map.h"
#include "ghc-perf/results/heap_profile.h"

/* Nodes are numbered from 1. */
enum { NO_PATH = 0 };

struct path_node {
    uint32_t parent, class, depth;
    uint32_t holder; /* The node of its CAF, its frame, or else its root. */
    uint64_t words;
    /* For a holder, the words that nothing else keeps alive, at it and beneath it. */
    uint64_t words_held_alone;
};

struct paths {
    ARRAY(struct path_node) nodes;
    struct word_map steps; /* From a node and a class to the node that the step leads to. */
    uint32_t gap_class;    /* It stands for the steps that were left out. */
};

void paths_init(struct paths *paths, uint32_t gap_class);
void paths_deinit(struct paths *paths);

uint32_t paths_add_step(struct paths *paths, uint32_t from, uint32_t class);

/*
 * Returns the node of an object of CLASS that one at the node FROM points at.
 * NO_PATH gives a root.
 */
static inline uint32_t paths_step(struct paths *paths, uint32_t from, uint32_t class)
{
    uint32_t node = word_map_get(&paths->steps, (uint64_t)from << 32 | class);
    return node ? node : paths_add_step(paths, from, class);
}

/* The same for a frame. Directly under a root, it is the holder of all that it leads to. */
uint32_t paths_step_to_frame(struct paths *paths, uint32_t from, uint32_t class);
