/* The spawner's assembly code for AArch64. system.c includes it, and says what it must define. */
#pragma once

__asm__(".text\n"
        ".globl _start, system_call, system_vfork\n"

        "_start:\n"
        "    mov x29, #0\n"
        "    mov x0, sp\n"
        "    bl spawner_main\n"
        "    brk #0\n"

        "system_call:\n"
        "    mov x8, x0\n"
        "    mov x0, x1\n"
        "    mov x1, x2\n"
        "    mov x2, x3\n"
        "    mov x3, x4\n"
        "    mov x4, x5\n"
        "    svc #0\n"
        "    ret\n"

        "system_vfork:\n"
        "    mov x9, x0\n"      /* The child finds its function here. */
        "    mov x0, #0x4111\n" /* CLONE_VM | CLONE_VFORK | SIGCHLD */
        "    mov x8, #220\n"    /* SYS_clone */
        "    svc #0\n"
        "    cbz x0, 1f\n"
        "    ret\n"
        "1:  blr x9\n"
        "    brk #0\n");
