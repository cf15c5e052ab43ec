/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing, and the size of pipes. */
#ifndef IO_H
#define IO_H

#include <stdbool.h>
#include <sys/types.h>

/* This is write(), but a device that takes nothing is full, or we would loop for ever. */
ssize_t write_some(int fd, const void *bytes, size_t size);
/* Writes all the bytes, waiting if need be. Returns 0, or the error. */
int write_all(int fd, const char *bytes, size_t size);
/*
 * Returns whether @error from splice() says only that the call is unavailable. Any other is the
 * file's own, and a socket tells of each just once, so a second try would hide it.
 */
bool is_refusal(int error);
/* Returns 0 if @fd is no pipe. */
size_t count_slots(int fd);
/* Returns how many of @slots the pipe then has: fewer if a limit or the user's quota is met. */
size_t grow_pipe(int fd, size_t slots);
/* Returns an integer option of the level SOL_SOCKET, or -1 if @fd is no socket. */
int socket_option(int fd, int name);

#endif
