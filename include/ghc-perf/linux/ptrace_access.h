/* Finds out whether this process may use ptrace, and if it may not, why. */
#pragma once

/* The command that lets a container both count and trace. */
#define CONTAINER_CURE "docker run --cap-add PERFMON --cap-add SYS_PTRACE ..."

/* Both texts are static. */
struct ptrace_refusal {
    const char *cause; /* NULL if ptrace is allowed */
    const char *cure;
};

/* Starts a child, and tries to trace it. */
struct ptrace_refusal ptrace_try(void);
