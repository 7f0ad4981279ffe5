/*
 * What Enterprise Linux 7 lacks: functions newer than glibc 2.17, and system calls newer than
 * Linux 3.10. Each of these uses the new way where the kernel has it.
 */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* closefrom */
void compat_close_from(int lowest_fd);
/* sigabbrev_np: "KILL", or NULL for a signal without a name. */
const char *compat_signal_name(int number);
/* memfd_create: an empty file that no other account can open, and that ends with its descriptor. */
int compat_anonymous_file(void);
/* getrandom. If nothing is to be had, the bytes stay as they are. */
void compat_fill_randomly(void *bytes, size_t length);
/* explicit_bzero */
void compat_wipe(void *bytes, size_t length);
/* pidfd_open. With -1, the caller must poll for the end of the process. */
int compat_open_process(pid_t pid);
