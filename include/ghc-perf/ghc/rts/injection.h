/*
 * Injection gives a program RTS flags that its link mode would refuse.
 *
 * The main function that GHC writes makes one call, hs_main, and passes it an RtsConfig by value.
 * That holds the flags of -with-rtsopts, which the runtime obeys in every link mode. So a tracer
 * stops the program at that call, and points the structure at a longer string of flags.
 *
 * The spawner is one such tracer, so this header and injection.c need nothing from the C library.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_INJECTED_BYTES = 2048 };

/* What is to be injected, and where. injection_plan.h fills it in. */
struct injection {
    uint64_t distance; /* From the program's entry point to its call of hs_main. */
    uint32_t code;     /* The first bytes of that call, by which the program is recognised. */
    uint32_t program_counter_offset, stack_pointer_offset; /* See struct arch_breakpoints. */
    uint8_t breakpoint;
    char flags[MOST_INJECTED_BYTES]; /* They start with a space. */
};

enum injection_stage {
    INJECTION_WAITING, /* The process has not become the program yet. It may be a wrapper script. */
    INJECTION_ARMED,   /* The breakpoint is set. */
    INJECTION_DONE,
    INJECTION_FAILED, /* The call was not as expected, and the program runs on without the flags. */
};

/* The injection into one process. The owner sets the first three fields, and zeroes the rest. */
struct injector {
    const struct injection *injection;
    long pid;
    /* Makes the ptrace system call itself, in which a PEEK request stores its word at DATA. */
    long (*ptrace)(long request, long pid, uint64_t address, uint64_t data);
    enum injection_stage stage;
    uint64_t call; /* The address of the breakpoint. */
};

/* Reports that the process has stopped after an exec. */
void injector_at_exec(struct injector *injector);
/* Reports a stop by SIGTRAP. Returns whether that was ours, and so must not be delivered. */
bool injector_at_trap(struct injector *injector);
/*
 * Whether a process that has ended ran without the flags. One that ended on its way to the
 * breakpoint never started its runtime, and has simply failed.
 */
bool injector_missed(const struct injector *injector);
