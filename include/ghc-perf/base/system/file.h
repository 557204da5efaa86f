/*
 * Descriptors, whole files and paths. Every descriptor that is opened here is close-on-exec. A
 * function that returns `char *` gives a new string, which the caller frees.
 *
 * A function whose name ends in _in starts a relative path at FOLDER, or at our own working folder
 * if FOLDER is NULL. Its messages name the path as it was given.
 */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

/* Closes *FD unless it is -1, and sets it to -1. It leaves errno alone. */
void fd_close(int *fd);
#define AUTO_CLOSE AUTO(fd_close)

/* Hands a guarded descriptor over: returns it, and leaves -1 behind. */
static inline int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

/* These two return false with errno set. They wait even if the descriptor is non-blocking. */
bool fd_write_all(int fd, struct span bytes);
bool fd_read_all(int fd, struct strbuf *out);
/* Raises the limit on open descriptors as far as is allowed. Children inherit the new limit. */
void fd_raise_limit(void);

MUST_USE struct error *file_open(const char *path, int flags, int *fd);
MUST_USE struct error *file_open_in(const char *folder, const char *path, int flags, int *fd);
/* Adds the file's bytes to OUT. The path "-" stands for standard input. */
MUST_USE struct error *file_read(const char *path, struct strbuf *out);
MUST_USE struct error *file_read_in(const char *folder, const char *path, struct strbuf *out);
/* Like file_read, but refuses a file of over 2 GiB, and a stream of zeroes such as /dev/zero. */
MUST_USE struct error *file_read_text(const char *path, struct strbuf *out);
/* Returns the trimmed contents of a small file in /proc or /sys, or NULL. */
char *file_read_value(const char *path);
/* Returns the trimmed text after "KEY:" on an early line of a file like /proc/cpuinfo, or NULL. */
char *file_read_field(const char *path, const char *key);
/* Creates a private file that has no name, in scratch_folder(). */
MUST_USE struct error *file_create_scratch(int *fd);
/* Returns the folder for temporary files: $TMPDIR, or /tmp. */
const char *scratch_folder(void);

/* A file's stamp changes whenever the file is written or replaced. */
struct file_stamp {
    uint64_t inode;
    int64_t seconds, nanoseconds; /* The time of the last write. */
};

/* The stamp is all zeroes if PATH is NULL or names nothing. */
struct file_stamp file_stamp_of(const char *path);
bool file_stamps_equal(struct file_stamp a, struct file_stamp b);

/* Adds a text that changes when the file's contents do. It adds nothing unless PATH is a file. */
void file_fingerprint(struct strbuf *out, const char *path);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* Whether two paths name the same regular file, now or once that file is created. */
bool path_same_file(const char *a, const char *b);
/* Returns what follows the last slash. */
const char *path_base(const char *path);
/* Returns what comes before the last slash, or "." if there is none. */
char *path_folder(const char *path);
/* Returns the absolute path with its links resolved, or a copy of PATH if it names nothing. */
char *path_absolute(const char *path);
/* Returns a path by which we reach PATH, as it is seen from FOLDER. It passes NULL through. */
char *path_in(const char *folder, const char *path);
/* Returns what PATH has after the folder TOP, or NULL if PATH is NULL or lies elsewhere. */
const char *path_within(const char *path, const char *top);

/* Finds a program as a shell does: by our $PATH, unless NAME holds a slash. */
MUST_USE struct error *path_find_program(const char *name, char **path);
/* SEARCH takes the place of $PATH, and may be NULL. A relative result is relative to FOLDER. */
MUST_USE struct error *path_find_program_in(const char *folder, const char *search,
                                            const char *name, char **path);
