/* The names in a folder. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* Adds them in order, without those that start with a dot. False if the folder cannot be read. */
bool folder_list(const char *path, struct strvec *names);
/* Removes the files in a folder, which holds no folders. */
void folder_empty(const char *path);
/* The bytes that are free on the disk that holds PATH; very many if that is not known. */
uint64_t folder_room(const char *path);
/* Whether the disk that holds PATH is mounted so that no program on it can run. */
bool folder_forbids_running(const char *path);
/* Removes a folder and all in it, read-only folders too. Links are not followed. */
void folder_remove(const char *path);
