/* A commit's log holds what its builds and benchmarks printed. It lies in the git folder. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/git/repository.h"

/* A log that is open for adding to. All zeroes is a closed one. */
struct commit_log {
    char *path;
    int fd;
    off_t start; /* Where the text that was added since it was opened begins. */
};

/* Returns where the log of commit ID lies, if it has one. The caller frees the path. */
char *commit_log_path(const struct repository *repository, const char *id);

/* Opens the log, and adds a heading with the time and the environment ENV. */
MUST_USE struct error *commit_log_open(struct commit_log *log, const struct repository *repository,
                                       const char *id, const char *env);
void commit_log_close(struct commit_log *log);
/* Adds to OUT what has been written to the log since it was opened. */
void commit_log_read_added(const struct commit_log *log, struct strbuf *out);
