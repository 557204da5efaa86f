/* An ELF file, opened with libelf. */
#pragma once

#include <gelf.h>

#include "ghc-perf/base/span.h"
#include "ghc-perf/base/strvec.h"

struct elf_file {
    int fd;
    Elf *elf; /* NULL unless open */
};

/* False if PATH cannot be read or is not ELF. */
bool elf_file_open(const char *path, struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* The bytes of the named section; empty if there is none. */
struct span elf_file_section(const struct elf_file *file, const char *name);
uint64_t elf_file_section_address(const struct elf_file *file, const char *name);
struct span elf_file_bytes(const struct elf_file *file);
/* The contents of the first note of OWNER in the named section; empty if there is none. */
struct span elf_file_note(const struct elf_file *file, const char *section, const char *owner);
/* Adds the names of the shared libraries that the file needs. */
void elf_file_needed(const struct elf_file *file, struct strvec *names);
/* The build id in hexadecimal, or NULL. */
char *elf_file_build_id(const struct elf_file *file);
