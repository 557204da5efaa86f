/*
 * Replaces a file all at once, or not at all. Symbolic links are followed and the old file's
 * permissions kept. "-", devices and pipes cannot be replaced, so they are written directly.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/span.h"

struct atomic_file {
    FILE *stream;    /* write the new contents here */
    char *path;      /* the file to replace, links resolved */
    char *temporary; /* the new file's name, once it has one */
    bool direct;
};

MUST_USE struct error *atomic_file_open(const char *path, struct atomic_file *file);
/* Publishes the contents. Unless REPLACE, a file that appeared meanwhile gives the code EEXIST. */
MUST_USE struct error *atomic_file_commit(struct atomic_file *file, bool replace);
/* Discards whatever was not committed. */
void atomic_file_deinit(struct atomic_file *file);

/* All three steps, for contents that are in memory. */
MUST_USE struct error *atomic_file_write(const char *path, struct span contents);

/* Whether PATH could be written, without touching it. */
MUST_USE struct error *atomic_file_check(const char *path);
bool atomic_file_is_stdout(const char *path);
bool atomic_file_is_direct(const char *path);
/* Locks the file at PATH against other writers until *FD is closed. *FD is -1 if there is none. */
MUST_USE struct error *atomic_file_lock(const char *path, int *fd);
