/* Files built into the executable. The Makefile must make the object depend on the file. */
#pragma once

#include <stdint.h>

#include "ghc-perf/base/span.h"

/* Defines `struct span NAME(void)`, the bytes of the file PATH. A NUL follows them. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".hidden " #name "_start, " #name "_end\n" #name "_start: .incbin \"" path             \
            "\"\n" #name "_end: .byte 0\n.popsection");                                            \
    static struct span name(void)                                                                  \
    {                                                                                              \
        extern const char name##_start[] __attribute__((visibility("hidden")));                    \
        extern const char name##_end[] __attribute__((visibility("hidden")));                      \
        return (struct span){name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start};       \
    }
