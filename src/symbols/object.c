#include "ghc-perf/symbols/object.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>

#include "ghc-perf/base/system/file.h"
#include "ghc-perf/ghc/binary/binary.h"
#include "ghc-perf/linux/proc_exe.h"

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/*
 * Returns the value for object.changed. A file that is written over keeps its inode, so only the
 * time of the change tells its versions apart.
 */
static double change_time(struct mapped_file file)
{
    struct stat status;
    struct timespec now;
    if (stat(file.path, &status) != 0 || status.st_ino != file.inode)
        return 0;
    clock_gettime(CLOCK_REALTIME, &now);
    double changed = seconds_of(status.st_ctim);
    double ago = seconds_of(now) - changed;
    bool changed_after_mapping = ago >= 0 && ago < file.age;
    return changed_after_mapping ? -1 : changed;
}

uint32_t objects_find(struct objects *objects, struct mapped_file file)
{
    double changed = change_time(file);
    AUTO_FREE char *key = xasprintf("%" PRIu64 " %a %s", file.inode, changed, file.path);
    uint32_t id = interner_add(&objects->keys, span_of(key));
    if (id == objects->items.count) {
        struct object *object = xcalloc(1, sizeof *object);
        *object = (struct object){.path = xstrdup(file.path),
                                  .origin = file,
                                  .changed = changed,
                                  .may_download = objects->may_download};
        object->origin.path = object->path;
        object->name = span_dup(proc_path_unmarked(path_base(object->path)));
        object->has_runtime = is_runtime_library(object->name);
        object->has_haskell = is_haskell_library(object->name);
        object->is_loader = starts_with(object->name, "ld-");
        ARRAY_PUSH(objects->items, object);
    }
    return id;
}

void objects_deinit(struct objects *objects)
{
    for (size_t i = 0; i < objects->items.count; i++) {
        struct object *object = objects->items.items[i];
        haskell_code_deinit(&object->haskell);
        symbols_deinit(&object->symbols);
        local_code_deinit(&object->local);
        unwind_table_deinit(&object->unwinding);
        elf_file_close(&object->file);
        free(object->segments.items);
        free(object->path);
        free(object->name);
        free(object->ghc_version);
        free(object);
    }
    free(objects->items.items);
    interner_deinit(&objects->keys);
}

/* Opens FD anew, if it is a 64-bit ELF file. */
static bool open_descriptor(int fd, struct elf_file *file)
{
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    if (elf_file_open(path, file) && gelf_getclass(file->elf) != ELFCLASS64)
        elf_file_close(file);
    return file->elf != NULL;
}

/* Every 64-bit process has the same vdso, so ours serves. */
static bool open_vdso(struct elf_file *file)
{
    const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    /* The section headers are the last part of the image. */
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    AUTO_CLOSE int fd = memfd_create("vdso", MFD_CLOEXEC);
    return fd_write_all(fd, (struct span){(const char *)header, size}) && open_descriptor(fd, file);
}

/*
 * libelf maps the file, and we would get SIGBUS if someone then truncated it. So a file that may be
 * written over is copied into memory first, unless it is very large.
 */
static bool open_copy(struct object *object, const char *path, off_t size)
{
    enum { LARGEST_COPY = 1 << 28 };
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool installed = starts_with(object->path, "/usr/") || starts_with(object->path, "/nix/");
    if (installed || size > LARGEST_COPY)
        return open_descriptor(fd, &object->file);
    AUTO_CLOSE int copy = memfd_create("object", MFD_CLOEXEC);
    bool copied = copy >= 0 && sendfile(copy, fd, NULL, (size_t)size) == size;
    return open_descriptor(copied ? copy : fd, &object->file);
}

static bool has_mapped_inode(const struct object *object, const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) &&
           status->st_ino == object->origin.inode;
}

/* A file that has changed since it was mapped would give wrong names, so it is not opened. */
static bool open_file(struct object *object)
{
    if (equal(object->path, "[vdso]"))
        return open_vdso(&object->file);
    if (object->path[0] != '/')
        return false;
    struct stat status;
    if (has_mapped_inode(object, object->path, &status) &&
        seconds_of(status.st_ctim) == object->changed)
        return open_copy(object, object->path, status.st_size);
    /* A program that still runs keeps its executable, even if that was deleted or replaced. */
    AUTO_FREE char *running = proc_exe_link((pid_t)object->origin.pid);
    if (object->changed >= 0 && has_mapped_inode(object, running, &status))
        return open_copy(object, running, status.st_size);
    return false;
}

void object_load(struct object *object)
{
    if (object->loaded)
        return;
    object->loaded = true;
    if (!open_file(object))
        return;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(object->file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            ARRAY_PUSH(object->segments, segment);
    unwind_table_init(&object->unwinding, &object->file);
    AUTO(ghc_binary_deinit) struct ghc_binary binary;
    /* So far, has_haskell is set only for a library whose name says so. */
    if (object->has_haskell) {
        ghc_binary_init_library(&binary, object->name);
    } else {
        ghc_binary_init(&binary, &object->file, object->name);
        object->has_haskell = binary.haskell;
        object->has_runtime = binary.haskell && !binary.dynamic;
    }
    object->ghc_version = TAKE(binary.version);
    object->profiling = ghc_way_has(binary.way, "p");
}

void object_load_symbols(struct object *object)
{
    if (object->symbols_loaded)
        return;
    object->symbols_loaded = true;
    if (!object->file.elf)
        return;
    symbols_init(&object->symbols, object->path, object->file.fd, object->may_download);
    if (object->symbols.closures.count)
        local_code_init(&object->local, &object->symbols, &object->file);
    if (object->has_haskell)
        haskell_code_init(&object->haskell, &object->symbols, &object->file, object->ghc_version);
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
            return span_head(span_skip(file, segment->p_offset + into), segment->p_filesz - into);
    }
    return span_of("");
}
