/* The names in a folder. */
#pragma once

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/strvec.h"

/* Adds them in order, without those that start with a dot. False if the folder cannot be read. */
bool folder_list(const char *path, struct strvec *names);
/* Removes the files in a folder, which holds no folders. */
void folder_empty(const char *path);
/* Whether the disk that holds PATH has next to no room left. */
bool folder_is_full(const char *path);
/* Whether the disk that holds PATH is mounted so that no program on it can run. */
bool folder_forbids_running(const char *path);
/* Removes a folder and all in it, read-only folders too. Links are not followed. */
void folder_remove(const char *path);
