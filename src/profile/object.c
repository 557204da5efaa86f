#include "ghc-perf/profile/object.h"

#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "ghc-perf/base/file.h"
#include "ghc-perf/ghc/binary.h"

uint32_t objects_find(struct objects *objects, const char *path, uint64_t inode)
{
    AUTO_FREE char *key = xasprintf("%" PRIu64 " %s", inode, path);
    uint32_t id = interner_add(&objects->keys, span_of(key));
    if (id == objects->items.count) {
        struct object *object = xcalloc(1, sizeof *object);
        *object = (struct object){
            .path = xstrdup(path), .inode = inode, .may_download = objects->may_download};
        object->name = path_base(object->path);
        object->has_runtime = starts_with(object->name, "libHSrts");
        object->has_haskell = starts_with(object->name, "libHS");
        ARRAY_PUSH(objects->items, object);
    }
    return id;
}

void objects_deinit(struct objects *objects)
{
    for (size_t i = 0; i < objects->items.count; i++) {
        struct object *object = objects->items.items[i];
        symbols_deinit(&object->symbols);
        unwind_table_deinit(&object->unwinding);
        elf_file_close(&object->file);
        free(object->segments.items);
        free(object->path);
        free(object);
    }
    free(objects->items.items);
    interner_deinit(&objects->keys);
}

/* Every 64-bit process has the same vdso, so ours serves. */
static bool open_vdso(struct elf_file *file)
{
    const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    AUTO_CLOSE int fd = memfd_create("vdso", MFD_CLOEXEC);
    if (!header || !fd_write_all(fd, (struct span){(const char *)header,
                                                   header->e_shoff + (size_t)header->e_shnum *
                                                                         header->e_shentsize}))
        return false;
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    return elf_file_open(path, file);
}

/* A file that was replaced after it was mapped would give wrong names. */
static bool open_file(struct object *object)
{
    struct stat status;
    if (equal(object->path, "[vdso]"))
        return open_vdso(&object->file);
    if (object->path[0] != '/' || stat(object->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_ino != object->inode)
        return false;
    if (elf_file_open(object->path, &object->file) && gelf_getclass(object->file.elf) != ELFCLASS64)
        elf_file_close(&object->file);
    return object->file.elf != NULL;
}

void object_load(struct object *object)
{
    bool wanted = !object->loaded;
    object->loaded = true;
    if (!wanted || !open_file(object))
        return;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(object->file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            ARRAY_PUSH(object->segments, segment);
    unwind_table_init(&object->unwinding, &object->file);
    symbols_init(&object->symbols, object->path, object->file.fd, object->may_download);
    if (object->has_haskell)
        return;
    AUTO(ghc_binary_deinit) struct ghc_binary binary;
    ghc_binary_init(&binary, &object->file, object->name);
    object->has_haskell = binary.haskell;
    object->has_runtime = binary.haskell && !binary.dynamic;
}

bool object_address_of(const struct object *object, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < object->segments.count; i++) {
        const GElf_Phdr *segment = &object->segments.items[i];
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

struct span object_bytes_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->segments.count; i++) {
        const GElf_Phdr *segment = &object->segments.items[i];
        uint64_t into = address - segment->p_vaddr;
        if (into >= segment->p_filesz)
            continue;
        struct span file = elf_file_bytes(&object->file);
        if (segment->p_offset < file.length && into < file.length - segment->p_offset)
            return span_skip(file, segment->p_offset + into);
    }
    return span_of("");
}
