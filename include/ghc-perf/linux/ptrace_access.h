/* Whether ptrace may be used here, and if not, why. */
#pragma once

#define CONTAINER_CURE "docker run --cap-add PERFMON --cap-add SYS_PTRACE ..."

struct ptrace_refusal {
    const char *cause; /* NULL if we may trace a child of ours */
    const char *cure;
};

struct ptrace_refusal ptrace_try(void);
