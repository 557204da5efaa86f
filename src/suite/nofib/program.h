/* What it takes to build and run one benchmark of nofib. */
#pragma once

#include "ghc-perf/ghc/build/identity.h"
#include "suite/nofib/tree.h"

/* The folder, within a copy of the benchmark's own, that gets all that is built. */
#define OUTPUT_FOLDER "_make"
#define EXECUTABLE OUTPUT_FOLDER "/Main"

struct nofib_program {
    char *tree; /* It is absolute. */
    char *name; /* The path of its folder in the tree. */
    enum nofib_mode mode;
    struct makefile makefile;
    /* These three are set by nofib_program_adopt. */
    struct strvec ghc; /* The compiler's absolute path, and then the user's flags. */
    /* The suite owns this. It is NULL if the compiler is missing. */
    const struct compiler_identity *compiler;
    char *compiler_id; /* A hash of the compiler, its libraries, its flags and the mode. */
};

/* TREE is absolute. */
MUST_USE struct error *nofib_program_create(const char *tree, const char *name,
                                            enum nofib_mode mode, struct nofib_program **program);
void nofib_program_destroy(struct nofib_program *program);

/* Returns the command that runs it in a copy of its folder. The caller frees it. */
char *nofib_program_command(const struct nofib_program *program);
/* Returns the compiler of a benchmark of nofib with its flags, as the user gave them. */
const char *nofib_compiler_command(const struct benchmark *benchmark);
/* Completes a benchmark of SUITE that has been given its program and its settings. */
MUST_USE struct error *nofib_program_adopt(struct suite *suite, struct benchmark *benchmark);
/* Fails if a variable that we need can be understood only by make. */
MUST_USE struct error *nofib_program_check(const struct nofib_program *program);
/* Fails if the compiler, or a library of its, has changed since the program was adopted. */
MUST_USE struct error *nofib_program_check_compiler(const struct nofib_program *program);
/* Adds a text that changes with the compiler, or with any file of the benchmark. */
void nofib_program_fingerprint(const struct nofib_program *program, struct strbuf *out);
