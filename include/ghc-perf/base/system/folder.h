/* Listing and removing folders, and facts about the disks that hold them. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/error.h"
#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strvec.h"

/* Creates a folder that must not exist yet, in one that must. */
MUST_USE struct error *folder_create(const char *path);
/*
 * Adds the names in a folder to NAMES, and sorts them. Names that start with a dot are left out.
 * Returns false if the folder cannot be read.
 */
bool folder_list(const char *path, struct strvec *names);
/* Like folder_list, but it leaves out only "." and "..". */
bool folder_list_all(const char *path, struct strvec *names);
/* Adds the path of all that is under a folder and is no folder. Links are not followed. */
void folder_list_files(const char *path, struct strvec *paths);
/* Removes the files that folder_list would name. It does not remove folders. */
void folder_empty(const char *path);
/* Returns the free bytes on the disk that holds PATH, or UINT64_MAX if that is not known. */
uint64_t folder_room(const char *path);
/* Whether tools that failed, and printed SAID, did so for lack of room. ROOM is what is left. */
bool disk_ran_out(uint64_t room, struct span said);
/* Whether the disk that holds PATH is mounted so that no program on it can run. */
bool folder_forbids_running(const char *path);
/* Returns the path of the user's folder for caches, which may not exist yet; or NULL. Free it. */
char *folder_of_caches(void);
/* Removes a folder and everything in it, even read-only folders. Links are not followed. */
void folder_remove(const char *path);
