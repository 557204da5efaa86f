/* The measured program's standard input, which must be the same for every run. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"

enum input_kind {
    INPUT_INHERITED,      /* The program shares our stdin, which is a terminal or the like. */
    INPUT_INHERITED_PIPE, /* It shares our stdin, a pipe. A run that reads from it is the last. */
    INPUT_FILE,           /* `path` is opened afresh for each run. */
    INPUT_OWN_FILE,       /* Our stdin is a file, which is rewound for each run. */
    INPUT_SPOOLED, /* A pipe was copied to a temporary file, which is rewound for each run. */
};

/* All zeroes is an inherited input, and is safe to deinitialise. */
struct input {
    enum input_kind kind;
    const char *folder, *path; /* For INPUT_FILE. Both are borrowed. */
    int fd;                    /* The file to rewind. */
    off_t start;               /* The place to rewind it to. */

    /* The rest is for INPUT_INHERITED_PIPE. */
    unsigned uses;
    bool had_data;
    int read_watch; /* It becomes readable once the pipe has been read from. It may be -1. */
};

/*
 * PATH is the value of --stdin, or NULL. A relative one starts at FOLDER, unless that is NULL. If
 * it names a pipe, the pipe is read to its end here.
 */
MUST_USE struct error *input_init(struct input *input, const char *folder, const char *path);
void input_deinit(struct input *input);

/* Whether input_open must be called before every single run. */
bool input_needs_each_run(const struct input *input);
/* Gives a descriptor for the next run, which the caller closes, or -1 if it inherits our stdin. */
MUST_USE struct error *input_open(struct input *input, int *fd);
/* Returns the input's name and size for a context row, or NULL if it is inherited. */
char *input_describe(const struct input *input);
