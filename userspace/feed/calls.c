// SPDX-License-Identifier: GPL-2.0-only
/* Decodes /proc/PID/task/TID/syscall, to find the descriptors that a thread is waiting for. */
#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "calls.h"
#include "lib/cli.h"

#define DEV_TTY		makedev(5, 0)
#define EPOLL_FILE	"anon_inode:[eventpoll]"
/* The kernel nests epoll no deeper. */
#define EPOLL_DEPTH	5
#define LONG_BITS	(8 * sizeof(long))

struct sleeper {
	const struct thread *thread;
	unsigned long arguments[6];
	int terminals, others;	/* among the descriptors that it waits to read */
	int depth;		/* how many epoll descriptors enclose the current one */
	bool hidden;		/* some of the descriptors could not be listed */
};

static void count_epoll(struct sleeper *sleeper, int epoll);

static void count_descriptor(struct sleeper *sleeper, int fd)
{
	char path[64], name[sizeof(EPOLL_FILE) + 1] = "";
	struct stat file;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", sleeper->thread->process, fd);
	if (!stat(path, &file) && S_ISCHR(file.st_mode) &&
	    (file.st_rdev == sleeper->thread->terminal || file.st_rdev == DEV_TTY))
		sleeper->terminals++;
	else if (readlink(path, name, sizeof(name) - 1) > 0 && !strcmp(name, EPOLL_FILE) &&
		 sleeper->depth < EPOLL_DEPTH)
		count_epoll(sleeper, fd);
	else
		sleeper->others++;
}

/* Copies from the memory of the thread's process. Returns false if that is not allowed. */
static bool read_memory(struct sleeper *sleeper, unsigned long address, void *bytes, size_t size)
{
	int memory = open_proc(sleeper->thread->process, "mem");

	if (memory < 0) {
		sleeper->hidden = true;
		return false;
	}
	if (pread(memory, bytes, size, address) != (ssize_t)size)
		sleeper->hidden = true;
	close(memory);
	return !sleeper->hidden;
}

static void list_read(struct sleeper *sleeper)
{
	count_descriptor(sleeper, sleeper->arguments[0]);
}

/* A terminal is among a program's first descriptors, so these two look at the first 1,024. */
static void list_poll(struct sleeper *sleeper)
{
	struct pollfd files[FD_SETSIZE];
	size_t count = MIN(sleeper->arguments[1], FD_SETSIZE);

	if (!read_memory(sleeper, sleeper->arguments[0], files, count * sizeof(*files)))
		return;
	while (count--)
		if (files[count].fd >= 0 && files[count].events & (POLLIN | POLLRDNORM))
			count_descriptor(sleeper, files[count].fd);
}

static void list_select(struct sleeper *sleeper)
{
	size_t count = MIN((unsigned int)sleeper->arguments[0], FD_SETSIZE);
	size_t size = howmany(count, LONG_BITS) * sizeof(long);
	fd_set files;

	if (!sleeper->arguments[1] || !read_memory(sleeper, sleeper->arguments[1], &files, size))
		return;
	while (count--)
		if (FD_ISSET(count, &files))
			count_descriptor(sleeper, count);
}

static void count_epoll(struct sleeper *sleeper, int epoll)
{
	int file = open_proc(sleeper->thread->process, "fdinfo/%d", epoll);
	unsigned int events;
	char line[256];
	FILE *info;
	int fd;

	if (file < 0) {
		sleeper->hidden = true;
		return;
	}
	info = allocated(fdopen(file, "r"));
	sleeper->depth++;
	while (fgets(line, sizeof(line), info))
		if (sscanf(line, "tfd: %d events: %x", &fd, &events) == 2 && events & EPOLLIN)
			count_descriptor(sleeper, fd);
	sleeper->depth--;
	fclose(info);
}

static void list_epoll(struct sleeper *sleeper)
{
	count_epoll(sleeper, sleeper->arguments[0]);
}

/* io_uring does not show what it waits for. Nor does a call that a stop has interrupted. */
static void list_nothing(struct sleeper *sleeper)
{
	sleeper->hidden = true;
}

static const struct waiting_call {
	long number;
	void (*list)(struct sleeper *sleeper);
	int timeout;		/* the index of the timeout among the arguments */
	int for_ever;		/* its value for no timeout: -1 milliseconds, or a null pointer */
} waiting_calls[] = {
	{ SYS_read, list_read, 0, 0 },
	{ SYS_readv, list_read, 0, 0 },
	{ SYS_ppoll, list_poll, 2, 0 },
	{ SYS_pselect6, list_select, 4, 0 },
	{ SYS_epoll_pwait, list_epoll, 3, -1 },
	{ SYS_restart_syscall, list_nothing, 0, 0 },
	{ SYS_io_uring_enter, list_nothing, 0, 0 },
#ifdef SYS_poll
	{ SYS_poll, list_poll, 2, -1 },
	{ SYS_epoll_wait, list_epoll, 3, -1 },
#endif
#ifdef SYS__newselect
	{ SYS__newselect, list_select, 4, 0 },
#elif defined(SYS_select)
	{ SYS_select, list_select, 4, 0 },
#endif
#ifdef SYS_ppoll_time64
	{ SYS_ppoll_time64, list_poll, 2, 0 },
	{ SYS_pselect6_time64, list_select, 4, 0 },
#endif
#ifdef SYS_epoll_pwait2
	{ SYS_epoll_pwait2, list_epoll, 3, 0 },
#endif
};

/* Returns the ELF class and machine of the process's executable as one number, or 0 on failure. */
static int read_architecture(pid_t process)
{
	int program = open_proc(process, "exe");
	/* An ELF header starts with these fields in every class. */
	struct {
		unsigned char e_ident[EI_NIDENT];
		uint16_t e_type, e_machine;
	} header = {};
	ssize_t got;

	if (program < 0)
		return 0;
	got = read(program, &header, sizeof(header));
	close(program);
	if (got < 0)
		return 0;
	return header.e_machine << 8 | header.e_ident[EI_CLASS];
}

/* Each architecture has its own system call numbers, and we know only ours. */
static bool has_our_architecture(pid_t process)
{
	static int ours;

	if (!ours)
		ours = read_architecture(getpid());
	return ours && read_architecture(process) == ours;
}

struct call inspect_call(const struct thread *thread)
{
	struct sleeper sleeper = { .thread = thread };
	unsigned long *arguments = sleeper.arguments;
	char name[32], text[256];
	/* Yama logs each refusal with our command line, which may hold a password. */
	static bool forbidden;
	long number;

	snprintf(name, sizeof(name), "task/%d/syscall", thread->id);
	if (forbidden)
		return (struct call){ .kind = UNKNOWN_CALL };
	if (!read_proc(thread->process, name, text, sizeof(text))) {
		forbidden = errno == EPERM;
		return (struct call){ .kind = errno == EACCES ? REFUSED_CALL : UNKNOWN_CALL };
	}
	if (!has_our_architecture(thread->process))
		return (struct call){ .kind = UNKNOWN_CALL };
	if (sscanf(text, "%ld %lx %lx %lx %lx %lx", &number, &arguments[0], &arguments[1],
		   &arguments[2], &arguments[3], &arguments[4]) != 6)
		return (struct call){ .kind = OTHER_CALL };

	for (size_t i = 0; i < ARRAY_SIZE(waiting_calls); i++) {
		const struct waiting_call *call = &waiting_calls[i];
		unsigned long timeout = arguments[call->timeout];

		if (call->number != number)
			continue;
		call->list(&sleeper);
		if (!sleeper.terminals)
			break;
		return (struct call){ .kind = call->list == list_read ? READ_CALL : POLL_CALL,
				      .timed = call->for_ever ? (int)timeout >= 0 : timeout,
				      .alone = !sleeper.others };
	}
	return (struct call){ .kind = sleeper.hidden ? UNKNOWN_CALL : OTHER_CALL };
}
