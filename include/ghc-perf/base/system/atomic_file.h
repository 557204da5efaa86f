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
    FILE *stream;    /* The caller writes the new contents here. */
    char *path;      /* The file to replace, with links resolved. */
    char *temporary; /* The new file's name, once it has one. */
    bool direct;     /* See atomic_file_is_direct. */
};

MUST_USE struct error *atomic_file_open(const char *path, struct atomic_file *file);
/* Publishes the contents. Unless REPLACE, a file that appeared meanwhile gives EEXIST. */
MUST_USE struct error *atomic_file_commit(struct atomic_file *file, bool replace);
/* Discards whatever was not committed. */
void atomic_file_deinit(struct atomic_file *file);

/* Opens, writes and commits a file whose contents are in memory. */
MUST_USE struct error *atomic_file_write(const char *path, struct span contents);

/* Fails if PATH could not be written. The file is not touched. */
MUST_USE struct error *atomic_file_check(const char *path);
bool atomic_file_is_stdout(const char *path);
/* Whether PATH is a stream or a device, which is written to and not replaced. */
bool atomic_file_is_direct(const char *path);
/* Locks out other writers of PATH until *FD is closed. *FD is -1 if there is no such file. */
MUST_USE struct error *atomic_file_lock(const char *path, int *fd);
