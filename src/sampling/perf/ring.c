#include "sampling/perf/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool rings_map(struct rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        void *memory = mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                            rings->items[i].fd, 0);
        if (memory == MAP_FAILED) {
            int code = errno;
            rings_unmap(rings);
            errno = code;
            return false;
        }
        rings->items[i].page = memory;
    }
    return true;
}

void rings_unmap(struct rings *rings)
{
    for (size_t i = 0; i < rings->count; i++)
        if (rings->items[i].page)
            munmap(TAKE(rings->items[i].page), page_size() + rings->size);
}

/* Returns the COUNT bytes at POSITION. If they wrap round the end, they are copied to SPARE. */
static const void *bytes_at(const struct rings *rings, const struct ring *ring, uint64_t position,
                            size_t count, char *spare)
{
    const char *data = (const char *)ring->page + page_size();
    size_t offset = position & (rings->size - 1);
    size_t before_end = rings->size - offset;
    if (count <= before_end)
        return data + offset;
    memcpy(spare, data + offset, before_end);
    memcpy(spare + before_end, data, count - before_end);
    return spare;
}

/* Records are multiples of eight bytes, so neither a header nor a time ever wraps. */
static struct perf_event_header next_header(const struct rings *rings, const struct ring *ring)
{
    char spare[sizeof(struct perf_event_header)];
    return *(const struct perf_event_header *)bytes_at(rings, ring, ring->tail, sizeof spare,
                                                       spare);
}

/* The time of the next record, or UINT64_MAX if the ring holds no whole record. */
static uint64_t next_time(const struct rings *rings, const struct ring *ring)
{
    if (ring->tail >= ring->head)
        return UINT64_MAX;
    struct perf_event_header header = next_header(rings, ring);
    uint64_t time;
    char spare[sizeof time];
    if (header.size < sizeof header + 2 * sizeof time || header.size > ring->head - ring->tail)
        return UINT64_MAX;
    size_t offset =
        header.type == PERF_RECORD_SAMPLE ? sizeof header + sizeof time : header.size - sizeof time;
    memcpy(&time, bytes_at(rings, ring, ring->tail + offset, sizeof time, spare), sizeof time);
    return time;
}

/*
 * The ring whose next record is the earliest, or NULL if none has one from before NOW. Order
 * matters, as a sample can need a mapping that was made a moment before on another CPU.
 */
static struct ring *earliest(struct rings *rings, uint64_t now)
{
    struct ring *best = NULL;
    uint64_t best_time = now;
    for (size_t i = 0; i < rings->count; i++) {
        uint64_t time = next_time(rings, &rings->items[i]);
        if (time <= best_time) {
            best = &rings->items[i];
            best_time = time;
        }
    }
    return best;
}

void rings_drain(struct rings *rings, uint64_t now,
                 void (*take)(void *data, struct ring_record record), void *data)
{
    _Alignas(uint64_t) char spare[UINT16_MAX + 1];
    for (size_t i = 0; i < rings->count; i++)
        rings->items[i].head = __atomic_load_n(&rings->items[i].page->data_head, __ATOMIC_ACQUIRE);
    for (struct ring *ring = earliest(rings, now); ring; ring = earliest(rings, now)) {
        struct perf_event_header header = next_header(rings, ring);
        size_t length = header.size - sizeof header;
        const char *body = bytes_at(rings, ring, ring->tail + sizeof header, length, spare);
        take(data, (struct ring_record){header.type, header.misc, {body, length}});
        ring->tail += header.size;
        __atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
    }
}
