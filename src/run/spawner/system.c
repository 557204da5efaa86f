#include "run/spawner/system.h"

#include <stddef.h>
#include <time.h>

/* 0x4111 is CLONE_VM | CLONE_VFORK | SIGCHLD. */
#if defined(__x86_64__)
__asm__(".text\n"
        ".globl _start, system_call, system_vfork\n"
        "_start: xor %ebp, %ebp; mov %rsp, %rdi; and $-16, %rsp; call spawner_main; hlt\n"
        "system_call: mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx\n"
        "  mov %r8, %r10; mov %r9, %r8; syscall; ret\n"
        "system_vfork: mov %rdi, %r9; mov $0x4111, %edi; mov $56, %eax; syscall\n"
        "  test %rax, %rax; jz 1f; ret\n"
        "1: call *%r9; hlt\n");
#elif defined(__aarch64__)
__asm__(".text\n"
        ".globl _start, system_call, system_vfork\n"
        "_start: mov x29, #0; mov x0, sp; bl spawner_main; brk #0\n"
        "system_call: mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, x4; mov x4, x5\n"
        "  svc #0; ret\n"
        "system_vfork: mov x9, x0; mov x0, #0x4111; mov x8, #220; svc #0\n"
        "  cbz x0, 1f; ret\n"
        "1: blr x9; brk #0\n");
#else
#error "ghc-perf runs on x86-64 and AArch64"
#endif

/* The compiler may call these two. Volatile keeps it from compiling them into calls of themselves.
 */
void *memset(void *memory, int byte, size_t count);
void *memcpy(void *to, const void *from, size_t count);

void *memset(void *memory, int byte, size_t count)
{
    for (volatile char *at = memory; count--;)
        *at++ = (char)byte;
    return memory;
}

void *memcpy(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

int64_t clock_ns(long clock)
{
    struct timespec time = {0};
    return SYSTEM(clock_gettime, clock, &time) < 0 ? -1 : time.tv_sec * SECOND + time.tv_nsec;
}

long parse_digits(const char *text)
{
    long number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}
