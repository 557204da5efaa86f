/* Tells one build of a compiler from the next. A GHC that is being worked on keeps its version. */
#pragma once

#include "ghc-perf/base/memory.h"
#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/build/recipe.h"

struct identified_file {
    char *path;
    struct file_stamp stamp;
};

struct compiler_identity {
    struct strbuf text;                  /* It changes whenever the compiler is rebuilt. */
    ARRAY(struct identified_file) files; /* Those that the text was made from. */
};

void compiler_identity_init(struct compiler_identity *identity, const struct recipe *recipe,
                            const char *program);
void compiler_identity_deinit(struct compiler_identity *identity);

/* Adds a library's time of change to the text, and the library to the files. */
void compiler_identity_add_library(struct compiler_identity *identity, const char *path);
/* Adds the libraries in the package databases of the command GHC, the runtime included. */
void compiler_identity_add_packages(struct compiler_identity *identity, const struct recipe *recipe,
                                    const struct strvec *ghc);
/* Returns the path of a file that has changed since, or NULL. It is cheap enough to ask often. */
const char *compiler_identity_changed_file(const struct compiler_identity *identity);
