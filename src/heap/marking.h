/* The part of marking that follows pointers. mark.c gives it the roots. */
#pragma once

#include "heap/mark.h"
#include "heap/statics.h"

/* The state of a group whose objects were not scanned, and which counts as a whole. */
struct whole_group {
    uint32_t path; /* That of the first of its objects to be reached. */
    bool is_shared;
};

enum pointer_kind { CERTAIN, POSSIBLE };

/* Most of the time goes to cache misses, so memory is asked for this many steps before its use. */
enum { LOOK_AHEAD = 16 };

/* A pointer into a scanned group, whose target is on its way into the cache. */
struct edge {
    struct object_at to;
    uint32_t from;
    enum pointer_kind kind;
};

struct marking {
    struct scan *scan;
    struct paths *paths;
    struct statics statics;
    struct objects_at queue;       /* Those that have been reached, and are to be looked into. */
    struct objects_at contested;   /* Those that a second holder has reached. */
    struct whole_group *wholes;    /* By group. */
    struct edge edges[LOOK_AHEAD]; /* A ring of those that are yet to be followed. */
    size_t first_edge, edge_count;
    uint32_t pinned_class;
    bool is_sharing; /* In this second pass, all that is reached is marked as shared. */
    struct marking_result result;
};

/* MARKING must not move afterwards. */
void marking_init(struct marking *marking, struct scan *scan, struct paths *paths);
void marking_deinit(struct marking *marking);

/* Follows a word that may be a pointer, from the root whose path is ROOT. */
void marking_reach(struct marking *marking, uint64_t word, uint32_t root);
/* Puts OBJECT under ROOT. If it has been reached, ROOT becomes a second holder. */
void marking_add_to_root(struct marking *marking, struct object_at object, uint32_t root);
/* Reaches the static closures that the frames of a chunk of a STACK need, and nothing else. */
void marking_reach_statics_of(struct marking *marking, struct object_at stack);
/*
 * Follows the pointers of a THREAD other than that to its stack, which is all that draining does.
 */
void marking_reach_rest_of_thread(struct marking *marking, struct object_at thread);
/*
 * Follows the value and the finalizer of a WEAK pointer from ROOT, unless they are its key. They
 * live as long as the key does, so whoever has the weak pointer itself does not hold them.
 */
void marking_reach_rest_of_weak(struct marking *marking, struct object_at weak, uint32_t root);
/* Looks into all that has been reached, and into all that it leads to. */
void marking_drain(struct marking *marking);
/* Makes the second pass, after which each holder knows what it alone keeps alive. */
void marking_find_shared(struct marking *marking);
