/* Descriptors, whole files and paths. Every descriptor opened here is close-on-exec. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strbuf.h"

/* Closes *FD unless it is -1, and sets it to -1. Keeps errno. */
void fd_close(int *fd);
#define AUTO_CLOSE AUTO(fd_close)

static inline int fd_take(int *fd)
{
    int taken = *fd;
    *fd = -1;
    return taken;
}

/* These return false with errno set. Both wait when a descriptor is non-blocking. */
bool fd_write_all(int fd, struct span bytes);
bool fd_read_all(int fd, struct strbuf *out);

MUST_USE struct error *file_open(const char *path, int flags, int *fd);
/* Adds the file's bytes to OUT. "-" is standard input. */
MUST_USE struct error *file_read(const char *path, struct strbuf *out);
/* The same, but only text of a size that we could work with. */
MUST_USE struct error *file_read_text(const char *path, struct strbuf *out);
/* The trimmed contents of a small file in /proc or /sys, or NULL. */
char *file_read_value(const char *path);
/* The trimmed text after "KEY:" on a line of a file like /proc/cpuinfo, or NULL. */
char *file_read_field(const char *path, const char *key);
/* A private file with no name, in the folder for temporary files. */
MUST_USE struct error *file_create_scratch(int *fd);
const char *scratch_folder(void);

/* It changes when a file is written or replaced. All zeroes if PATH is NULL, or names nothing. */
struct file_stamp {
    uint64_t inode;
    int64_t seconds, nanoseconds;
};
struct file_stamp file_stamp_of(const char *path);

/* Adds a text that changes when the contents of the file at PATH do; nothing if it is no file. */
void file_fingerprint(struct strbuf *out, const char *path);
/* Allows as many descriptors as we may. Children inherit that. */
void fd_raise_limit(void);

bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* Whether two paths name one regular file, now or once it is created. */
bool path_same_file(const char *a, const char *b);
const char *path_base(const char *path);
/* With links resolved, if it exists. */
char *path_absolute(const char *path);
/* What PATH has after TOP, or NULL if it is not in there. PATH may be NULL. */
const char *path_within(const char *path, const char *top);
char *path_folder(const char *path);
/* Finds a program as a shell does: by PATH, unless NAME holds a slash. */
MUST_USE struct error *path_find_program(const char *name, char **path);
