/* A list of owned strings, NULL-terminated once it holds any. All zeroes is the empty list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "ghc-perf/base/compiler.h"

struct strvec {
    char **items;
    size_t count, capacity;
};

void strvec_deinit(struct strvec *list);
#define AUTO_STRVEC(name) AUTO(strvec_deinit) struct strvec name = {0}

/* Adds TEXT itself, which the list then owns. */
void strvec_adopt(struct strvec *list, char *text);
void strvec_add(struct strvec *list, const char *text);
/* Adds copies of a NULL-terminated array, which may itself be NULL. */
void strvec_extend(struct strvec *list, char *const *texts);
/* Puts copies of TEXTS, a list that ends with NULL, before the item at PLACE. */
void strvec_insert(struct strvec *list, size_t place, char *const *texts);
bool strvec_contains(const struct strvec *list, const char *text);
/* The caller frees the joined text. */
char *strvec_join(const struct strvec *list, const char *separator);
void strvec_sort(struct strvec *list);
