/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command's processes are doing, as /proc shows it. */
#ifndef WAITING_H
#define WAITING_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * This is a scale of how certain it is that the command wants input, from least to most. Its
 * values are compared, so their order matters. "Polling" means poll(), select() or epoll_wait().
 */
enum wait_state {
	NOT_WAITING,
	/* /proc denies access, or does not say what the thread is waiting for. */
	WAIT_UNKNOWN,
	/* It polls the terminal and other descriptors, and also has a timeout or a child. */
	POLLING_WITH_TIMEOUT,
	/* It polls only the terminal, with a timeout. */
	TIMED_READ,
	/* It polls the terminal and other descriptors, with no timeout and no child. */
	POLLING_FOREVER,
	/* It reads the terminal, but another thread, or one that /proc hides, may still draw. */
	READING_UNCERTAIN,
	/* It is blocked on the terminal alone, with no timeout. */
	READING,
};

struct activity {
	enum wait_state wait;
	bool running;		/* some thread is runnable, so more output may follow */
	double cpu;		/* the CPU time of all the processes, in seconds */
	dev_t inner;		/* the terminal being waited on if the command created it, or 0 */
	bool refused;		/* /proc denies access to a process, as it does to a setuid one */
	pid_t reader;		/* the process that is waiting, or 0 if that is not known */
	char program[16];	/* the name of that process */
};

/* One observation of the terminal. The screen already has all that was printed before it. */
struct tty_state {
	double now;
	struct activity activity;
	size_t unread;		/* the bytes that we have typed, and the command has not read */
	bool raw;		/* ICANON is off */
	bool echoes;		/* ECHO is on */
	bool indirect;		/* a relay such as sudo or ssh may keep keys for a later question */
};

/* What the caller of inspect_command() already knows about the command and its terminal. */
struct survey {
	pid_t leader;		/* the command consists of this process's descendants */
	dev_t terminal;
	bool raw, echoes;
	bool has_reader;	/* some process is blocked reading the terminal */
};

struct activity inspect_command(const struct survey *survey);

#endif
