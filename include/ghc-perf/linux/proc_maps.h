/* The mappings of a process, from /proc/PID/maps. */
#pragma once

#include <sys/types.h>

#include "ghc-perf/base/strbuf.h"

/* The addresses from START up to END hold a file's bytes from OFFSET on. */
struct proc_mapping {
    uint64_t start, end, offset;
    uint64_t inode;   /* 0 if no file is mapped */
    const char *path; /* It points into the line, and may be empty or a name such as "[vdso]". */
};

/* Adds the lines of the mappings with a PERMISSION such as "x" to LINES; nothing if TID is gone. */
void proc_maps_read(pid_t tid, const char *permission, struct strbuf *lines);
/* Parses one such line, without its newline. Returns false if it is malformed. */
bool proc_maps_parse(const char *line, struct proc_mapping *mapping);
