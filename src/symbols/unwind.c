#include "ghc-perf/symbols/unwind.h"

#include <asm/perf_regs.h>
#include <libunwind.h>

/* Exported for remote unwinders such as this, but in no header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);

#if defined(__x86_64__)
/* AX to IP, then R8 to R15; the flags and segment registers between them are left out. */
const uint64_t unwind_register_mask = 0xff01ff;
enum {
    STACK_POINTER = PERF_REG_X86_SP,
    FRAME_POINTER = PERF_REG_X86_BP,
    PROGRAM_COUNTER = PERF_REG_X86_IP
};

static int register_place(unw_regnum_t number)
{
    static const int places[] = {
        [UNW_X86_64_RAX] = PERF_REG_X86_AX, [UNW_X86_64_RDX] = PERF_REG_X86_DX,
        [UNW_X86_64_RCX] = PERF_REG_X86_CX, [UNW_X86_64_RBX] = PERF_REG_X86_BX,
        [UNW_X86_64_RSI] = PERF_REG_X86_SI, [UNW_X86_64_RDI] = PERF_REG_X86_DI,
        [UNW_X86_64_RBP] = PERF_REG_X86_BP, [UNW_X86_64_RSP] = PERF_REG_X86_SP};
    if (number >= UNW_X86_64_R8 && number <= UNW_X86_64_R15)
        return PROGRAM_COUNTER + 1 + number - UNW_X86_64_R8;
    return number == UNW_X86_64_RIP                ? PROGRAM_COUNTER
           : number >= 0 && number < UNW_X86_64_R8 ? places[number]
                                                   : -1;
}

static struct stg_registers stg_registers_at(unw_cursor_t *cursor)
{
    struct stg_registers registers = {0};
    unw_get_reg(cursor, UNW_X86_64_RBP, &registers.pointer);
    unw_get_reg(cursor, UNW_X86_64_R15, &registers.limit);
    unw_get_reg(cursor, UNW_X86_64_R13, &registers.base);
    return registers;
}

static struct stg_registers stg_registers_of(const struct snapshot *snapshot)
{
    return (struct stg_registers){snapshot->registers[register_place(UNW_X86_64_RBP)],
                                  snapshot->registers[register_place(UNW_X86_64_R15)],
                                  snapshot->registers[register_place(UNW_X86_64_R13)]};
}
#else
const uint64_t unwind_register_mask = (UINT64_C(1) << PERF_REG_ARM64_MAX) - 1;
enum {
    STACK_POINTER = PERF_REG_ARM64_SP,
    FRAME_POINTER = PERF_REG_ARM64_X29,
    PROGRAM_COUNTER = PERF_REG_ARM64_PC
};

static int register_place(unw_regnum_t number)
{
    return number >= 0 && number <= UNW_AARCH64_PC ? number : -1;
}

#define stg_registers_at(cursor) ((struct stg_registers){0})
#define stg_registers_of(snapshot) ((struct stg_registers){0})
#endif

uint64_t snapshot_program_counter(const struct snapshot *snapshot)
{
    return snapshot->registers[PROGRAM_COUNTER];
}

size_t snapshot_depth(const struct snapshot *snapshot)
{
    return snapshot->stack.length > snapshot->below
               ? (snapshot->stack.length - snapshot->below) / sizeof(uint64_t)
               : 0;
}

struct snapshot snapshot_after_return(const struct snapshot *snapshot, size_t depth)
{
    struct snapshot after = *snapshot;
    memcpy(&after.registers[PROGRAM_COUNTER],
           snapshot->stack.data + snapshot->below + depth * sizeof(uint64_t), sizeof(uint64_t));
    after.registers[STACK_POINTER] += (depth + 1) * sizeof(uint64_t);
    after.below += (depth + 1) * sizeof(uint64_t);
    after.returned = true;
    return after;
}

void snapshot_pop_frame_pointer(struct snapshot *returned)
{
    if (returned->below >= 2 * sizeof(uint64_t))
        memcpy(&returned->registers[FRAME_POINTER],
               returned->stack.data + returned->below - 2 * sizeof(uint64_t), sizeof(uint64_t));
}

/* libunwind reads its search table from the target's memory, so ours appears where no program's can
 * be. */
#define TABLE_ADDRESS UINT64_C(0xffff800000000000)
enum { STACK_REACH = 1 << 26 };

struct walk {
    struct processes *processes;
    const struct process *process;
    const struct snapshot *snapshot;
    const struct object *object; /* of the frame being left */
    uint64_t bias;
    bool ran_off_stack;
};

static int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_rules, void *data)
{
    const struct walk *walk = data;
    if (!walk->object)
        return -UNW_EINVAL;
    const struct unwind_table *table = &walk->object->unwinding;
    unw_dyn_info_t search = {
        .start_ip = ip, .end_ip = ip + 1, .format = UNW_INFO_FORMAT_REMOTE_TABLE};
    search.u.rti.segbase = table->address + walk->bias;
    search.u.rti.table_data = TABLE_ADDRESS;
    search.u.rti.table_len =
        table->entries.count * sizeof(struct unwind_entry) / sizeof(unw_word_t);
    int status = search_unwind_table(space, ip, &search, info, need_rules, data);
    return status == -UNW_ENOINFO ? -UNW_EINVAL
                                  : status; /* on ENOINFO libunwind would start to guess */
}

static bool read_word(struct span bytes, uint64_t offset, unw_word_t *word)
{
    if (offset >= bytes.length)
        return false;
    *word = 0;
    memcpy(word, bytes.data + offset, span_head(span_skip(bytes, offset), sizeof *word).length);
    return true;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *data)
{
    struct walk *walk = data;
    uint64_t depth = address - (walk->snapshot->registers[STACK_POINTER] - walk->snapshot->below);
    if (write)
        return -UNW_EINVAL;
    if (read_word(walk->snapshot->stack, depth, word))
        return 0;
    if (walk->object) {
        const struct unwind_table *table = &walk->object->unwinding;
        struct span entries = {(const char *)table->entries.items,
                               table->entries.count * sizeof(struct unwind_entry)};
        if (read_word(entries, address - TABLE_ADDRESS, word) ||
            read_word(object_bytes_at(walk->object, address - walk->bias), 0, word))
            return 0;
    }
    walk->ran_off_stack = walk->ran_off_stack || depth < STACK_REACH;
    return -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *data)
{
    const struct walk *walk = data;
    int place = register_place(number);
    if (write || place < 0)
        return -UNW_EBADREG;
    *value = walk->snapshot->registers[place];
    return 0;
}

static void put_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *data)
{
}

static int no_dynamic_info(unw_addr_space_t space, unw_word_t *list, void *data)
{
    return -UNW_ENOINFO;
}

static int no_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value,
                             int write, void *data)
{
    return -UNW_EBADREG;
}

static unw_addr_space_t space_of(struct process *process)
{
    static unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                        .put_unwind_info = put_procedure,
                                        .get_dyn_info_list_addr = no_dynamic_info,
                                        .access_mem = read_memory,
                                        .access_reg = read_register,
                                        .access_fpreg = no_float_register};
    if (!process->unwind_cache) {
        process->unwind_cache = unw_create_addr_space(&accessors, 0);
        if (!process->unwind_cache)
            out_of_memory();
        unw_set_caching_policy(process->unwind_cache, UNW_CACHE_GLOBAL);
    }
    return process->unwind_cache;
}

void unwind_cache_drop(struct process *process)
{
    if (process->unwind_cache)
        unw_destroy_addr_space(TAKE(process->unwind_cache));
}

/* Adds the frame at IP, and tells whether it can be unwound. */
static bool enter(struct walk *walk, uint64_t ip, struct native_stack *stack)
{
    struct location location = process_locate(walk->processes, walk->process, ip);
    stack->met_unmapped = location.object == NOT_INTERNED;
    if (stack->met_unmapped && stack->count)
        return false; /* no return address at all */
    stack->frames[stack->count++] = location;
    if (!location.readable)
        return false;
    uint64_t start;
    walk->object = walk->processes->objects.items.items[location.object];
    walk->bias = ip - location.address;
    return unwind_table_find(&walk->object->unwinding, location.address, &start);
}

void unwind(struct processes *processes, struct process *process, const struct snapshot *snapshot,
            struct native_stack *stack)
{
    struct walk walk = {processes, process, snapshot};
    unw_cursor_t cursor;
    stack->count = 0;
    stack->end = END_NO_ENTRY;
    stack->stg = stg_registers_of(snapshot);
    if (!enter(&walk, snapshot->registers[PROGRAM_COUNTER] - snapshot->returned, stack) ||
        unw_init_remote(&cursor, space_of(process), &walk) != 0)
        return;
    for (;;) {
        unw_word_t ip = 0;
        walk.ran_off_stack = false;
        int step = unw_step(&cursor);
        if (step <= 0 || stack->count == MOST_FRAMES) {
            stack->end = step > 0 || walk.ran_off_stack ? END_TRUNCATED
                         : step == 0                    ? END_ROOT
                                                        : END_NO_ENTRY;
            return;
        }
        /* A return address follows its call, which may be the last thing in its function; a signal
         * has none. */
        if (unw_get_reg(&cursor, UNW_REG_IP, &ip) != 0 ||
            !enter(&walk, unw_is_signal_frame(&cursor) > 0 ? ip : ip - 1, stack)) {
            stack->stg = stg_registers_at(&cursor);
            return;
        }
    }
}
