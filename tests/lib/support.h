/* SPDX-License-Identifier: GPL-2.0-only */
/* What the C tests share. The kernel frees what a test opens: each is a process. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "yesdev.h"

#define KIB	(1 << 10)
#define MIB	(1 << 20)
#define PAGE	getpagesize()
#define NOBODY	65534

/* For a test's set-up: a negative result ends the test as a failure. */
#define must(call) check_call(call, #call, __FILE__, __LINE__)
/* The same, for a call that returns false or NULL when it fails. */
#define must_be_true(call) check_call((call) ? 0 : -1, #call, __FILE__, __LINE__)
/* The call's errno, or 0 if it succeeded. */
#define error_of(call) ((call) == (typeof(call))-1 ? errno : 0)

struct pattern {
	const char *bytes;
	size_t size;
};

#define PATTERN(text) ((struct pattern){ text, sizeof(text) - 1 })
#define DEFAULT PATTERN("y\n")
/* Its length divides no size that the kernel likes, so a lost or repeated block shows. */
#define ODD PATTERN("0123456789ab\n")

long long check_call(long long result, const char *call, const char *file, int line);
int open_device(void);
/* Adds @pattern to @config, unless its bytes are NULL. Returns 0 or an errno. */
int configure(int fd, struct pattern pattern, struct yesdev_config config);
int set_pattern(int fd, struct pattern pattern);
int open_pattern(struct pattern pattern);
int open_finite(struct pattern pattern, uint64_t length);
/* A number from the descriptor's fdinfo. */
long long fd_number(int fd, const char *key);
struct yesdev_config config_of(int fd);
char *allocate(size_t size);

/* Whether @bytes are the stream's from @position on. The first wrong one is logged. */
bool matches(struct pattern pattern, uint64_t position, const char *bytes, size_t count);
/* The same, for the next @count bytes that can be read from @fd. */
bool delivers(int fd, struct pattern pattern, uint64_t position, size_t count);

/* Reads use only the start of the default pattern's cache; this looks at all of it. */
bool shared_cache_is_intact(void);

/* A long run is one with YESDEV_LONG set. */
int rounds(int usual, int in_long_run);
/* Seeded by YESDEV_SEED, or else the same in every run. */
void seed_random(unsigned int stream);
uint64_t random_below(uint64_t limit);
/* From 1 to @limit, with small sizes as likely as large ones. */
size_t random_size(size_t limit);
/* Any bytes, in a new allocation. */
struct pattern random_pattern(size_t size);

void make_pipe(int ends[2], int size);
/* One byte in the pipe @output keeps the cache of @fd, which is then closed. */
void pin_cache(int fd, int output);
int queued(int fd);
/* The child dies with the test. */
pid_t fork_child(void);
/* As the shell reports it: 128 plus the signal for a child that was killed. */
int status_of(pid_t pid);
bool kernel_before(int major, int minor);
void become_nobody(void);
void stay_on_one_cpu(void);
/* After this, no other test sees what this one mounts. */
int isolate_mounts(void);
void hide_device(const char *stand_in);
/* The number after @key, which starts a line, in a file such as /proc/meminfo. */
long long read_number(const char *path, const char *key);
/* Whether a line of the file has @text in it. */
bool file_contains(const char *path, const char *text);
void write_text(const char *path, const char *text);
/* @path in this test's folder, or in the nearest one above that has it. */
char *in_tree(const char *path);

#endif
