/*
 * A frame is one entry of a call stack: a function, a stretch of code that has no name, or a
 * marker that stands for something else, such as callers that could not be found.
 *
 * Code acts on the fields of a frame. Its text, such as "Main.step (Main.hs:54)", is made from the
 * fields, and serves only to show the frame and to tell it from others. docs/profile.md lists the
 * forms that the text takes.
 */
#pragma once

#include "ghc-perf/base/interner.h"

enum frame_kind {
    FRAME_NATIVE, /* Any code that is not known to be of the next two kinds. */
    FRAME_HASKELL,
    FRAME_RUNTIME, /* GHC's runtime system. */

    /* These two have only a name. In a profile of elapsed time, they are root and leaf. */
    FRAME_THREAD,
    FRAME_WAIT,

    /* The rest are markers, which have no other fields. */
    FRAME_KERNEL,
    FRAME_OUT_OF_HEAP,     /* It lies between Haskell code and the collection that it set off. */
    FRAME_THUNKS,          /* It lies between code and a chain of thunks that hold its values. */
    FRAME_TRUNCATED,       /* The stack was too deep to be taken whole. */
    FRAME_HASKELL_CALLERS, /* The callers are on a Haskell stack that was not walked. */
    FRAME_UNKNOWN,         /* The code or its callers could not be found. */
    FRAME_UNLISTED,        /* A .prof file has the cost in a total, but in none of its rows. */
    FRAME_KINDS,
};

/* A line of a source file. All zeroes means that it is not known. */
struct place {
    char *file; /* Without its folder. */
    unsigned line;
};

enum origin_kind {
    ORIGIN_UNKNOWN,
    ORIGIN_SOURCE,   /* It was made from a known function. */
    ORIGIN_INVENTED, /* The compiler made up its name, and its function is not known. */
    ORIGIN_NONE,     /* Its module records where code came from, but not for this. */
    ORIGIN_LIBRARY,  /* It is a library's function, which was specialised in the user's module. */
    ORIGIN_KINDS,
};

/* The function in the source that some Haskell code was made from. All zeroes means unknown. */
struct origin {
    enum origin_kind kind;
    char *module, *name; /* Both are set for ORIGIN_SOURCE, and otherwise NULL. */
    struct place place;
};

/* A frame owns its strings. Each is NULL where it is not known. */
struct frame {
    enum frame_kind kind;
    char *name;         /* Without its module. It is NULL for code that has no name. */
    char *module;       /* Only Haskell code has one. */
    char *package;      /* The package of that module, or else the ELF file that holds the code. */
    uint64_t address;   /* Where code with no name starts in its ELF file, or 0. */
    struct place place; /* Where the function starts. */
    bool shows_place;   /* The text includes the place, so functions of one name differ. */
    struct origin origin;
};

void origin_deinit(struct origin *origin);
void frame_deinit(struct frame *frame);

/* Whether it is Haskell code of a known module that has no name of its own. */
bool frame_is_local(const struct frame *frame);
/* Whether it is a marker for callers that are missing. */
bool frame_stands_for_callers(const struct frame *frame);

/* The text of a marker, such as "[kernel]"; NULL for the other kinds. */
const char *frame_marker_text(enum frame_kind kind);
/* The caller frees the next three texts. */
char *frame_text(const struct frame *frame);
char *frame_text_without_place(const struct frame *frame);
/*
 * Addresses and invented names differ between builds, so here all such code of a module, or of a
 * library, has one text. BY_ORIGIN gives all the code of one source function one text too.
 */
char *frame_text_across_builds(const struct frame *frame, bool by_origin);
/* Returns the frame that reports show for FRAME: its origin, if that is known. It borrows texts. */
struct frame frame_by_origin(const struct frame *frame);

bool place_equal(struct place a, struct place b);
struct place place_copy(struct place place);
/* Returns "FILE:LINE" for a place that is known. The caller frees it. */
char *place_text(struct place place);
/* Reads all of TEXT as "FILE:LINE". If it is not that, the result is the unknown place. */
struct place place_parse(struct span text);
/* Leaves the place unknown. */
void place_deinit(struct place *place);

/* Frames, numbered from 0. Each has a text of its own. All zeroes is the empty table. */
struct frame_table {
    struct frame *items;
    size_t count, capacity;
    struct interner texts;
};

void frame_table_deinit(struct frame_table *table);
/*
 * Adds a copy of FRAME under TEXT, and returns its number. Functions that have the same text count
 * as one frame, whose package, place and origin are known only if they all agree on them.
 */
uint32_t frame_table_add(struct frame_table *table, const char *text, const struct frame *frame);
