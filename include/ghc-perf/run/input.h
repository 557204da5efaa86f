/* The program's standard input, which must be the same for every run. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "ghc-perf/base/error.h"

struct input {
    const char *path; /* a file to open afresh for each run, or NULL */
    bool rewinds;     /* else FD, from START, serves each run */
    int fd;
    off_t start;
    bool spooled; /* FD is our copy of a pipe */
    bool is_pipe; /* our own stdin is a pipe, and is simply inherited */
    bool had_data;
    unsigned uses;
    int watch; /* readable once that pipe has been read from */
};

/* One that is not set up yet, and can be deinitialised. */
#define NO_INPUT                                                                                   \
    {                                                                                              \
        .watch = -1                                                                                \
    }

/* PATH is --stdin's value, or NULL. A pipe that it names is read to its end here. */
MUST_USE struct error *input_init(struct input *input, const char *path);
void input_deinit(struct input *input);

/* Whether input_open must be called for every single run. */
bool input_needs_each_run(const struct input *input);
/* A descriptor for the next run, which the caller closes; -1 to inherit ours. */
MUST_USE struct error *input_open(struct input *input, int *fd);
/* Its name and size, for the context; NULL if it is simply inherited. */
char *input_describe(const struct input *input);
