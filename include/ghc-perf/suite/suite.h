/*
 * A suite is a YAML file that lists benchmarks, and perhaps a build that comes before them.
 * docs/suites.md describes the file. Loading it expands its globs and variants, so that each
 * benchmark here is one command with all of its settings.
 */
#pragma once

#include "ghc-perf/base/interner.h"
#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/run/launch.h"
#include "ghc-perf/suite/benchmark.h"

#define DEFAULT_SUITE "ghc-perf.yaml"

/* All zeroes is safe to deinitialise. */
struct suite {
    struct document document;
    char *folder;           /* The folder in which its commands run, unless they name another. */
    struct benchmark build; /* Its command is NULL if the suite has no build. */
    ARRAY(struct benchmark) benchmarks;
    struct interner names; /* A name's number is its benchmark's index. */
    /* The first thing that the build has yet to make, such as a match for a glob; or NULL. */
    struct error *missing;
    /* That thing lies outside the suite's folder, so no commit is to blame. */
    bool machine_lacks_it;
    struct interner compilers; /* The commands that build nofib. Each has an identity. */
    ARRAY(struct compiler_identity *) compiler_identities;
    struct strvec skipped; /* The benchmarks of nofib that the user has asked to leave out. */
    /* Roughly the bytes of its settings, with aliases and defaults spelt out. */
    size_t expanded_size;
};

/*
 * Reads the file at PATH, which must outlive the suite. TEXT must be empty, and gets its contents.
 */
MUST_USE struct error *suite_load(struct suite *suite, const char *path, struct strbuf *text);
/* Reads a suite from TEXT. PATH is only for messages, and must outlive the suite. */
MUST_USE struct error *suite_parse(struct suite *suite, const char *path, struct span text,
                                   const char *folder);
/* Finds the benchmarks afresh, after the build. What is still missing is an error. */
MUST_USE struct error *suite_rescan(struct suite *suite);
void suite_deinit(struct suite *suite);

/* Takes ERROR over, which may be NULL, as what is `missing` unless something is already. */
static inline void suite_note_missing(struct suite *suite, struct error *error, bool lies_outside)
{
    if (error && !suite->missing)
        suite->machine_lacks_it = lies_outside;
    suite->missing = error_first(suite->missing, error);
}

/* Returns the benchmark or the build that has this name, or NULL. */
struct benchmark *suite_find(const struct suite *suite, const char *name);
/*
 * Returns BENCHMARK's number of runs. Unless it is 0, REPEAT overrides that of all but the build.
 */
unsigned suite_repeat_of(const struct suite *suite, const struct benchmark *benchmark,
                         unsigned repeat);
/* Makes the base launch that has BENCHMARK's folder and variables. */
void suite_init_launch(const struct suite *suite, const struct benchmark *benchmark,
                       struct launch *launch);
/* Returns the path by which we reach a file that BENCHMARK calls PATH. The caller frees it. */
char *suite_path_of(const struct suite *suite, const struct benchmark *benchmark, const char *path);
/* Adds the paths of the files that BENCHMARK is known to write. */
void suite_list_outputs(const struct suite *suite, const struct benchmark *benchmark,
                        struct strvec *paths);
