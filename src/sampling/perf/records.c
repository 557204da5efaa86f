#include "sampling/perf/records.h"

#include "ghc-perf/base/cursor.h"
#include "ghc-perf/base/system/clock.h"

static void read_sample(struct record_reader *reader, struct cursor cursor, bool in_kernel)
{
    struct snapshot snapshot = {0};
    uint32_t pid = cursor_u32(&cursor);
    cursor_bytes(&cursor, sizeof(uint32_t) + sizeof(uint64_t)); /* thread and time */
    uint64_t period = cursor_u64(&cursor);
    bool has_user_side = cursor_u64(&cursor) != PERF_SAMPLE_REGS_ABI_NONE;
    int register_count = has_user_side ? __builtin_popcountll(unwind_register_mask) : 0;
    for (int i = 0; i < register_count; i++)
        snapshot.registers[i] = cursor_u64(&cursor);
    /* The room for the stack comes first, and then how much of it was filled. */
    uint64_t room = cursor_u64(&cursor);
    snapshot.stack = cursor_bytes(&cursor, room);
    if (snapshot.stack.length)
        snapshot.stack = span_head(snapshot.stack, cursor_u64(&cursor));
    if (cursor.overrun)
        return;
    reader->periods += period;
    recorder_sample(reader->recorder, pid, has_user_side ? &snapshot : NULL, in_kernel,
                    (double)period * reader->scale);
}

static void read_mapping(struct processes *processes, struct cursor cursor)
{
    uint32_t pid = cursor_u32(&cursor);
    cursor_u32(&cursor); /* the thread */
    struct mapping mapping = {.start = cursor_u64(&cursor)};
    mapping.end = mapping.start + cursor_u64(&cursor);
    mapping.offset = cursor_u64(&cursor);
    cursor_u64(&cursor); /* the device */
    uint64_t inode = cursor_u64(&cursor);
    cursor_bytes(&cursor, 2 * sizeof(uint64_t)); /* the inode's generation, protection and flags */
    AUTO_FREE char *path = span_dup(cursor.rest);
    cursor_bytes(&cursor, cursor.rest.length - sizeof(uint64_t)); /* The time comes last. */
    double age = clock_seconds() - (double)cursor_u64(&cursor) / 1e9;
    struct mapped_file file = {.path = path, .inode = inode, .pid = pid, .age = age};
    if (!cursor.overrun)
        processes_map(processes, mapping, file);
}

void record_read(void *data, struct ring_record record)
{
    struct record_reader *reader = data;
    struct processes *processes = &reader->recorder->processes;
    struct cursor cursor = {record.body};
    switch (record.type) {
    case PERF_RECORD_SAMPLE: {
        bool in_kernel = (record.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
        read_sample(reader, cursor, in_kernel);
        break;
    }
    case PERF_RECORD_MMAP2:
        read_mapping(processes, cursor);
        break;
    case PERF_RECORD_COMM:
        if (record.misc & PERF_RECORD_MISC_COMM_EXEC)
            processes_exec(processes, cursor_u32(&cursor));
        break;
    case PERF_RECORD_FORK: {
        uint32_t child = cursor_u32(&cursor);
        uint32_t parent = cursor_u32(&cursor);
        processes_fork(processes, parent, child);
        break;
    }
    case PERF_RECORD_EXIT:
        processes_exit_thread(processes, cursor_u32(&cursor));
        reader->ended_threads++;
        break;
    case PERF_RECORD_LOST:
        cursor_u64(&cursor); /* the event's ID */
        reader->lost += cursor_u64(&cursor);
        break;
    case PERF_RECORD_THROTTLE:
        reader->throttled = true;
        break;
    default:
        break;
    }
}
