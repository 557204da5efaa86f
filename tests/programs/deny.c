/*
 * deny CALL ERRNO PROGRAM [ARG...]: runs a program under a seccomp filter that makes the system
 * call CALL fail with ERRNO, as a container's filter does.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned call_number(const char *name)
{
    if (strcmp(name, "personality") == 0)
        return SYS_personality;
    if (strcmp(name, "ptrace") == 0)
        return SYS_ptrace;
    return strcmp(name, "memfd_create") == 0 ? SYS_memfd_create : SYS_perf_event_open;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 125;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call_number(argv[1]), 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)strtoul(argv[2], NULL, 10)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        return 125;
    execvp(argv[3], argv + 3);
    return 127;
}
