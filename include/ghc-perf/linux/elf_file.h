/*
 * Reads the sections and notes of an ELF file, with libelf. The spans that these functions return
 * are valid until the file is closed.
 */
#pragma once

#include <gelf.h>

#include "ghc-perf/base/strbuf.h"
#include "ghc-perf/base/strvec.h"

struct elf_file {
    int fd;
    Elf *elf; /* NULL unless the file is open */
};

/* Returns false if PATH cannot be read or is not an ELF file. */
bool elf_file_open(const char *path, struct elf_file *file);
/* Does nothing unless the file is open. */
void elf_file_close(struct elf_file *file);

/* Returns the bytes of the named section; empty if there is none. */
struct span elf_file_section(const struct elf_file *file, const char *name);
/* Returns the address of the named section; 0 if there is none. */
uint64_t elf_file_section_address(const struct elf_file *file, const char *name);
/* Returns the bytes from ADDRESS to the end of their section; empty if there are none. */
struct span elf_file_bytes_at(const struct elf_file *file, uint64_t address);
/*
 * Adds the bytes of the named section to OUT, with the pointers that lead into the file itself
 * filled in. In a file that can be loaded anywhere, they may otherwise be only in its relocations.
 */
void elf_file_relocated_section(const struct elf_file *file, const char *name, struct strbuf *out);
/* Returns the bytes of the whole file. */
struct span elf_file_bytes(const struct elf_file *file);
/* Returns the contents of OWNER's first note in the named section; empty if there is none. */
struct span elf_file_note(const struct elf_file *file, const char *section, const char *owner);
/* Adds the names of the shared libraries that the file needs. */
void elf_file_needed(const struct elf_file *file, struct strvec *names);
/* Returns the build id in hexadecimal for the caller to free, or NULL if there is none. */
char *elf_file_build_id(const struct elf_file *file);

/* Finds the size of all code and constants in the file, which `size` calls its text. */
bool elf_text_size(const char *path, uint64_t *size);
