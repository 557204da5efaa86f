/* A forge is a web site that hosts a repository, such as GitHub or GitLab. */
#pragma once

#include "ghc-perf/git/repository.h"

/*
 * Guesses the address of a commit's page, up to the commit's ID, from the remote "origin". Both
 * git@HOST:PATH.git and https://USER@HOST/PATH.git give https://HOST/PATH/commit/. Returns NULL if
 * the remote is missing or local. The caller frees the result.
 */
char *forge_commit_prefix(const struct repository *repository);
