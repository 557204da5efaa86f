#include "sampling/perf/records.h"

#include "ghc-perf/base/cursor.h"
#include "ghc-perf/base/system/clock.h"

static void read_sample(struct record_reader *reader, struct cursor cursor, bool in_kernel)
{
    struct snapshot snapshot = {0};
    uint32_t pid = cursor_u32(&cursor);
    cursor_bytes(&cursor, sizeof(uint32_t) + sizeof(uint64_t)); /* thread and time */
    uint64_t period = cursor_u64(&cursor);
    uint64_t abi = cursor_u64(&cursor);
    for (int i = 0;
         abi != PERF_SAMPLE_REGS_ABI_NONE && i < __builtin_popcountll(unwind_register_mask); i++)
        snapshot.registers[i] = cursor_u64(&cursor);
    snapshot.stack = cursor_bytes(&cursor, cursor_u64(&cursor));
    if (snapshot.stack.length)
        snapshot.stack = span_head(snapshot.stack, cursor_u64(&cursor));
    if (cursor.overrun)
        return;
    reader->periods += period;
    recorder_sample(reader->recorder, pid, abi == PERF_SAMPLE_REGS_ABI_NONE ? NULL : &snapshot,
                    in_kernel, (double)period * reader->scale);
}

static void read_mapping(struct processes *processes, struct cursor cursor)
{
    uint32_t pid = cursor_u32(&cursor);
    cursor_u32(&cursor);
    struct mapping mapping = {.start = cursor_u64(&cursor)};
    mapping.end = mapping.start + cursor_u64(&cursor);
    mapping.offset = cursor_u64(&cursor);
    cursor_u64(&cursor); /* the device */
    uint64_t inode = cursor_u64(&cursor);
    cursor_bytes(&cursor, 2 * sizeof(uint64_t)); /* the inode's generation, protection and flags */
    AUTO_FREE char *path = span_dup(cursor.rest);
    cursor_bytes(&cursor, cursor.rest.length - sizeof(uint64_t));
    double age = clock_seconds() - (double)cursor_u64(&cursor) / 1e9;
    if (!cursor.overrun)
        processes_map(processes, mapping, (struct mapped_file){path, inode, pid, age});
}

void record_read(void *data, struct ring_record record)
{
    struct record_reader *reader = data;
    struct processes *processes = &reader->recorder->processes;
    struct cursor cursor = {record.body};
    struct cursor ids = cursor;
    uint32_t pid = cursor_u32(&ids);
    uint32_t parent = cursor_u32(&ids);
    if (record.type == PERF_RECORD_SAMPLE) {
        read_sample(reader, cursor,
                    (record.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER);
    } else if (record.type == PERF_RECORD_MMAP2) {
        read_mapping(processes, cursor);
    } else if (record.type == PERF_RECORD_COMM && (record.misc & PERF_RECORD_MISC_COMM_EXEC)) {
        processes_exec(processes, pid);
    } else if (record.type == PERF_RECORD_FORK) {
        processes_fork(processes, parent, pid);
    } else if (record.type == PERF_RECORD_EXIT) {
        processes_exit_thread(processes, pid);
        reader->ended_threads++;
    } else if (record.type == PERF_RECORD_LOST) {
        reader->lost += cursor_u64(&ids);
    } else if (record.type == PERF_RECORD_THROTTLE) {
        reader->throttled = true;
    }
}
