/* The spawner's assembly code for x86-64. system.c includes it, and says what it must define. */
#pragma once

__asm__(".text\n"
        ".globl _start, system_call, system_vfork\n"

        "_start:\n"
        "    xor %ebp, %ebp\n"
        "    mov %rsp, %rdi\n"
        "    and $-16, %rsp\n"
        "    call spawner_main\n"
        "    hlt\n"

        "system_call:\n"
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    mov %rdx, %rsi\n"
        "    mov %rcx, %rdx\n"
        "    mov %r8, %r10\n"
        "    mov %r9, %r8\n"
        "    syscall\n"
        "    ret\n"

        "system_vfork:\n"
        "    mov %rdi, %r9\n"     /* The child finds its function here. */
        "    mov $0x4111, %edi\n" /* CLONE_VM | CLONE_VFORK | SIGCHLD */
        "    mov $56, %eax\n"     /* SYS_clone */
        "    syscall\n"
        "    test %rax, %rax\n"
        "    jz 1f\n"
        "    ret\n"
        "1:  call *%r9\n"
        "    hlt\n");
