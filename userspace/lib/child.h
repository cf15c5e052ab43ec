/* SPDX-License-Identifier: GPL-2.0-only */
/* Child processes that die with their parent, and that share their results with it. */
#ifndef CHILD_H
#define CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Call this in a new child. The kernel then sends it @death_signal when @parent dies, or at once if
 * @parent is dead already. On failure, returns false with errno set.
 */
bool die_with_parent(pid_t parent, int death_signal);

/*
 * This is fork(), followed in the child by die_with_parent(). If that fails, the child says so and
 * exits with status 125. Buffered output is flushed first, so that it is not written twice.
 */
pid_t fork_tied_child(int death_signal);

/* Returns zeroed memory that later children share, or NULL with errno set. munmap() frees it. */
void *map_shared(size_t size);

/*
 * Calls @function(@data) in a tied child, which exits with status 0 when the function returns. The
 * caller sees the child's changes to @data only if that came from map_shared(). Returns the
 * child's process ID without waiting for it, or -1 with errno set.
 */
pid_t start_in_child(void (*function)(void *data), void *data, int death_signal);

/*
 * Does the same, waits for the child, and brings its changes to the @size bytes at @data back to
 * the caller. @data may be in any memory. Returns the status from waitpid(), or -1 with errno set.
 */
int run_in_child(void (*function)(void *data), void *data, size_t size, int death_signal);

#endif
