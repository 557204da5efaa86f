#include "heap/image.h"

#include "ghc-perf/base/sorted.h"

static bool read_image(void *data, uint64_t address, void *bytes, size_t size)
{
    const struct image *image = data;
    const struct image_file *files = image->files.items;
    size_t count = count_up_to(files, image->files.count, sizeof *files, address);
    if (!count || address >= files[count - 1].end)
        return tracee_read_all(&image->tracee, address, bytes, size);
    struct span found = object_bytes_at(files[count - 1].object, address - files[count - 1].bias);
    if (found.length < size)
        return false;
    memcpy(bytes, found.data, size);
    return true;
}

static struct frame describe(void *data, uint64_t address)
{
    struct image *image = data;
    struct location location = process_locate(&image->processes, image->process, address);
    uint32_t id = functions_find(&image->functions, &image->processes.objects, location);
    struct frame frame = image->functions.items.items[id].frame;
    if (!frame.name && location.readable)
        frame.address = location.address;
    return frame;
}

void image_init(struct image *image, pid_t pid, struct stg_layout layout)
{
    *image = (struct image){
        .code = {.memory = {.layout = layout, .read = read_image, .data = image},
                 .describe = describe},
        .tracee = {.tid = pid, .pid = pid},
    };
    image->process = processes_get(&image->processes, (uint32_t)pid);
}

void image_deinit(struct image *image)
{
    functions_deinit(&image->functions);
    processes_deinit(&image->processes);
    free(image->files.items);
}

void image_refresh(struct image *image)
{
    if (process_refresh(&image->processes, image->process, (uint32_t)image->tracee.tid))
        image->is_stale = true;
}

static void add_file(struct image *image, const struct mapping *mapping)
{
    struct location location = process_locate(&image->processes, image->process, mapping->start);
    struct object *object = image->processes.objects.items.items[mapping->object];
    if (!location.readable || !object->has_haskell)
        return;
    object_load_symbols(object);
    const GElf_Phdr *last = &object->segments.items[object->segments.count - 1];
    uint64_t bias = mapping->start - location.address;
    ARRAY_PUSH(image->files, (struct image_file){.start = bias + object->segments.items[0].p_vaddr,
                                                 .end = bias + last->p_vaddr + last->p_memsz,
                                                 .bias = bias,
                                                 .object = object});
}

void image_load(struct image *image)
{
    if (!image->is_stale)
        return;
    image->is_stale = false;
    image->files.count = 0;
    for (size_t i = 0; i < image->process->mappings.count; i++)
        add_file(image, &image->process->mappings.items[i]);
    sort_by_first_field(image->files.items, image->files.count, sizeof *image->files.items);
}
