#include "ghc-perf/ghc/rts/injection.h"

#include <elf.h>
#include <sys/ptrace.h>

enum {
    WORD = sizeof(uint64_t),
    BYTE_MASK = 0xff,
    /*
     * The new string lies this far under the stack pointer. The kernel has mapped that part of the
     * stack already, and the runtime reads its flags long before it needs so much.
     */
    STRING_DEPTH = 1 << 16,
    LONGEST_BUILT_IN_FLAGS = 1 << 14,
};

/* The offsets of the fields of RtsConfig, from GHC's RtsAPI.h. */
enum { CONFIG_LINK_MODE = 0, CONFIG_FLAGS = 16, CONFIG_HAS_HASKELL_MAIN = 24, LINK_MODES = 5 };

/* Returns 0 if the word cannot be read. */
static uint64_t peek(const struct injector *injector, long request, uint64_t address)
{
    uint64_t word = 0;
    injector->ptrace(request, injector->pid, address, (uint64_t)&word);
    return word;
}

static uint64_t word_at(const struct injector *injector, uint64_t address)
{
    return peek(injector, PTRACE_PEEKDATA, address);
}

static bool set_word(const struct injector *injector, uint64_t address, uint64_t word)
{
    return injector->ptrace(PTRACE_POKEDATA, injector->pid, address, word) == 0;
}

static bool set_byte(const struct injector *injector, uint64_t address, uint8_t byte)
{
    return set_word(injector, address, (word_at(injector, address) & ~(uint64_t)BYTE_MASK) | byte);
}

static uint64_t stack_pointer(const struct injector *injector)
{
    return peek(injector, PTRACE_PEEKUSER, injector->injection->stack_pointer_offset);
}

/* A new program's stack holds argc, argv, the environment, and then the auxiliary vector. */
static uint64_t entry_point(const struct injector *injector)
{
    uint64_t at = stack_pointer(injector);
    at += WORD * (word_at(injector, at) + 2);
    while (word_at(injector, at))
        at += WORD;
    for (at += WORD; word_at(injector, at) != AT_NULL; at += sizeof(Elf64_auxv_t))
        if (word_at(injector, at) == AT_ENTRY)
            return word_at(injector, at + WORD);
    return 0;
}

void injector_at_exec(struct injector *injector)
{
    const struct injection *injection = injector->injection;
    if (injector->stage != INJECTION_WAITING && injector->stage != INJECTION_ARMED)
        return;
    injector->call = entry_point(injector) + injection->distance;
    bool is_armed = (uint32_t)word_at(injector, injector->call) == injection->code &&
                    set_byte(injector, injector->call, injection->breakpoint);
    injector->stage = is_armed ? INJECTION_ARMED : INJECTION_WAITING;
}

/* Writes a string into the process, a word at a time. */
struct writer {
    const struct injector *injector;
    uint64_t address; /* That of the next byte. */
    uint64_t word;    /* The bytes so far of the word that holds it. */
    bool failed;
};

static void write_byte(struct writer *writer, uint8_t byte)
{
    uint64_t within = writer->address % WORD;
    writer->word |= (uint64_t)byte << (8 * within);
    if (within == WORD - 1 || byte == 0) {
        if (!set_word(writer->injector, writer->address - within, writer->word))
            writer->failed = true;
        writer->word = 0;
    }
    writer->address++;
}

/* Copies the process's string at ADDRESS, without its NUL. */
static void write_built_in_flags(struct writer *writer, uint64_t address)
{
    uint64_t word = 0;
    for (uint64_t at = address; at < address + LONGEST_BUILT_IN_FLAGS; at++) {
        if (at == address || at % WORD == 0)
            word = word_at(writer->injector, at - at % WORD);
        uint8_t byte = (uint8_t)(word >> (8 * (at % WORD)));
        if (!byte)
            return;
        write_byte(writer, byte);
    }
    writer->failed = true;
}

/* At the call, the RtsConfig lies at the stack pointer. */
static bool extend_flags(const struct injector *injector)
{
    uint64_t config = stack_pointer(injector);
    if ((uint32_t)word_at(injector, config + CONFIG_LINK_MODE) >= LINK_MODES ||
        (uint32_t)word_at(injector, config + CONFIG_HAS_HASKELL_MAIN) != 1)
        return false;
    uint64_t string = config - STRING_DEPTH;
    struct writer writer = {.injector = injector, .address = string};
    uint64_t built_in = word_at(injector, config + CONFIG_FLAGS);
    if (built_in)
        write_built_in_flags(&writer, built_in);
    for (const char *at = injector->injection->flags; *at; at++)
        write_byte(&writer, (uint8_t)*at);
    write_byte(&writer, 0);
    return !writer.failed && set_word(injector, config + CONFIG_FLAGS, string);
}

bool injector_at_trap(struct injector *injector)
{
    const struct injection *injection = injector->injection;
    if (injector->stage != INJECTION_ARMED ||
        peek(injector, PTRACE_PEEKUSER, injection->program_counter_offset) != injector->call + 1)
        return false;
    set_byte(injector, injector->call, (uint8_t)injection->code);
    injector->ptrace(PTRACE_POKEUSER, injector->pid, injection->program_counter_offset,
                     injector->call);
    injector->stage = extend_flags(injector) ? INJECTION_DONE : INJECTION_FAILED;
    return true;
}

bool injector_missed(const struct injector *injector)
{
    return injector->stage == INJECTION_WAITING || injector->stage == INJECTION_FAILED;
}
