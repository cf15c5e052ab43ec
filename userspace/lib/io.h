/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing, and the size of pipes. */
#ifndef IO_H
#define IO_H

#include <sys/types.h>

/* As write(), but a device that takes nothing is full: asking again would never end. */
ssize_t write_some(int fd, const void *bytes, size_t size);
/* 0 if @fd is no pipe. */
size_t count_slots(int fd);
/* Returns how many of @slots the pipe then has: fewer if a limit or the user's quota is met. */
size_t grow_pipe(int fd, size_t slots);

#endif
