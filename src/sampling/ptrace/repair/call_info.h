/* Questions about a tracee's system call, and about the descriptors that it names. */
#pragma once

#include <sys/socket.h>
#include <sys/stat.h>

#include "ghc-perf/linux/arch.h"

/* Whether the call reads bytes from the descriptor in its first argument into memory. */
bool call_is_read(const struct system_call *call);
/* Whether the call writes bytes from memory to the descriptor in its first argument. */
bool call_is_write(const struct system_call *call);

/* Returns the status of the tracee's descriptor FD, or all zeroes if that cannot be had. */
struct stat descriptor_status(const struct tracee *tracee, uint64_t fd);
/* Reads a SOL_SOCKET option of the tracee's descriptor FD. Returns false if FD is no socket. */
bool descriptor_socket_option(const struct tracee *tracee, uint64_t fd, int option, void *value,
                              socklen_t size);
