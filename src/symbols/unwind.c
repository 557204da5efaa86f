#include "ghc-perf/symbols/unwind.h"

#include <libunwind.h>

/* libunwind exports this for remote unwinders such as ours, but declares it in no header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);

/*
 * libunwind reads its search table from the thread's memory. Ours is not there, so we make it
 * appear at this address, where no program can have memory of its own.
 */
#define TABLE_ADDRESS UINT64_C(0xffff800000000000)

enum {
    WORD = sizeof(uint64_t),
    /* An address this near to the copy of the stack is taken to be in the stack. */
    LARGEST_STACK = 1 << 26,
};

uint64_t snapshot_program_counter(const struct snapshot *snapshot)
{
    return snapshot->registers[arch_program_counter_index];
}

uint64_t snapshot_stack_address(const struct snapshot *snapshot)
{
    return snapshot->registers[arch_stack_pointer_index] - snapshot->below;
}

size_t snapshot_depth(const struct snapshot *snapshot)
{
    if (snapshot->stack.length <= snapshot->below)
        return 0;
    return (snapshot->stack.length - snapshot->below) / WORD;
}

struct snapshot snapshot_after_return(const struct snapshot *snapshot, size_t depth)
{
    struct snapshot after = *snapshot;
    const char *return_address = snapshot->stack.data + snapshot->below + depth * WORD;
    size_t popped = (depth + 1) * WORD;
    memcpy(&after.registers[arch_program_counter_index], return_address, WORD);
    after.registers[arch_stack_pointer_index] += popped;
    after.below += popped;
    after.returned = true;
    return after;
}

void snapshot_pop_frame_pointer(struct snapshot *returned)
{
    /* The saved frame pointer lies under the return address, which has just been popped. */
    size_t distance = 2 * sizeof(uint64_t);
    if (returned->below >= distance)
        memcpy(&returned->registers[arch_frame_pointer_index],
               returned->stack.data + returned->below - distance, WORD);
}

/* The state of one unwinding, which libunwind passes to each of the callbacks below. */
struct walk {
    struct processes *processes;
    const struct process *process;
    const struct snapshot *snapshot;
    const struct object *object; /* the file of the frame that is being left */
    uint64_t bias;               /* what the process adds to that file's own addresses */
    bool ran_off_stack;          /* A read failed because the copy of the stack is too short. */
};

static struct span table_bytes(const struct unwind_table *table)
{
    return (struct span){(const char *)table->entries.items,
                         table->entries.count * sizeof(struct unwind_entry)};
}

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
    search.u.rti.table_len = table_bytes(table).length / sizeof(unw_word_t);
    int status = search_unwind_table(space, ip, &search, info, need_rules, data);
    /* Given UNW_ENOINFO, libunwind would start to guess frames. */
    return status == -UNW_ENOINFO ? -UNW_EINVAL : status;
}

static bool read_word(struct span bytes, uint64_t offset, unw_word_t *word)
{
    if (offset >= bytes.length)
        return false;
    struct span available = span_head(span_skip(bytes, offset), sizeof *word);
    *word = 0;
    memcpy(word, available.data, available.length);
    return true;
}

/* libunwind can read the copy of the stack, our search table, and the current frame's file. */
static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                       void *data)
{
    struct walk *walk = data;
    if (write)
        return -UNW_EINVAL;
    uint64_t stack_offset = address - snapshot_stack_address(walk->snapshot);
    if (read_word(walk->snapshot->stack, stack_offset, word))
        return 0;
    if (walk->object) {
        if (read_word(table_bytes(&walk->object->unwinding), address - TABLE_ADDRESS, word))
            return 0;
        if (read_word(object_bytes_at(walk->object, address - walk->bias), 0, word))
            return 0;
    }
    if (stack_offset < LARGEST_STACK)
        walk->ran_off_stack = true;
    return -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                         void *data)
{
    const struct walk *walk = data;
    int index = arch_register_index(number);
    if (write || index < 0)
        return -UNW_EBADREG;
    *value = walk->snapshot->registers[index];
    return 0;
}

/* libunwind requires this callback, but find_procedure allocates nothing for it to release. */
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

static unw_addr_space_t address_space_of(struct process *process)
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

static struct stg_registers stg_registers_of_leaf(const struct snapshot *snapshot)
{
    if (!arch_walks_haskell_stacks)
        return (struct stg_registers){0};
    return (struct stg_registers){
        .pointer = snapshot->registers[arch_register_index(arch_haskell.stack_pointer)],
        .limit = snapshot->registers[arch_register_index(arch_haskell.stack_limit)],
        .base = snapshot->registers[arch_register_index(arch_haskell.base)],
    };
}

static struct stg_registers stg_registers_of_caller(unw_cursor_t *cursor)
{
    struct stg_registers registers = {0};
    if (arch_walks_haskell_stacks) {
        unw_get_reg(cursor, arch_haskell.stack_pointer, &registers.pointer);
        unw_get_reg(cursor, arch_haskell.stack_limit, &registers.limit);
        unw_get_reg(cursor, arch_haskell.base, &registers.base);
    }
    return registers;
}

/* Adds the frame whose code is at ADDRESS. Returns whether that frame can be unwound. */
static bool add_frame(struct walk *walk, uint64_t address, struct native_stack *stack)
{
    struct location location = process_locate(walk->processes, walk->process, address);
    stack->met_unmapped = location.object == NOT_INTERNED;
    /* Beyond the leaf, an address without code was no return address at all. */
    if (stack->met_unmapped && stack->count)
        return false;
    stack->frames[stack->count++] = location;
    if (!location.readable)
        return false;
    uint64_t start;
    walk->object = walk->processes->objects.items.items[location.object];
    walk->bias = address - location.address;
    return unwind_table_find(&walk->object->unwinding, location.address, &start);
}

/* Adds the frame that the cursor has stepped to. Returns whether that frame can be unwound. */
static bool add_caller(struct walk *walk, unw_cursor_t *cursor, struct native_stack *stack)
{
    unw_word_t address = 0;
    if (unw_get_reg(cursor, UNW_REG_IP, &address) != 0)
        return false;
    /*
     * A return address lies after its call, which may be the last instruction of its function. So
     * we step back into the call, unless a signal interrupted this frame and there was no call.
     */
    if (unw_is_signal_frame(cursor) <= 0)
        address--;
    return add_frame(walk, address, stack);
}

static enum stack_end add_callers(struct walk *walk, unw_cursor_t *cursor,
                                  struct native_stack *stack)
{
    for (;;) {
        walk->ran_off_stack = false;
        int step = unw_step(cursor);
        if (step <= 0 && walk->ran_off_stack)
            return END_TRUNCATED;
        if (step <= 0)
            return step == 0 ? END_ROOT : END_NO_ENTRY;
        if (stack->count == MOST_FRAMES)
            return END_TRUNCATED;
        if (!add_caller(walk, cursor, stack)) {
            stack->stg = stg_registers_of_caller(cursor);
            return END_NO_ENTRY;
        }
    }
}

void unwind(struct processes *processes, struct process *process, const struct snapshot *snapshot,
            struct native_stack *stack)
{
    struct walk walk = {.processes = processes, .process = process, .snapshot = snapshot};
    stack->count = 0;
    stack->end = END_NO_ENTRY;
    stack->stg = stg_registers_of_leaf(snapshot);
    uint64_t leaf = snapshot_program_counter(snapshot);
    if (snapshot->returned)
        leaf--;
    unw_cursor_t cursor;
    if (add_frame(&walk, leaf, stack) &&
        unw_init_remote(&cursor, address_space_of(process), &walk) == 0)
        stack->end = add_callers(&walk, &cursor, stack);
}
