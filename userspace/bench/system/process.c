// SPDX-License-Identifier: GPL-2.0-only
/* Starting, stopping and waiting for child processes, and the descriptors that they get. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/child.h"
#include "process.h"

void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC))
		fail(errno, "cannot make a pipe");
}

int open_null(void)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

	if (null < 0)
		fail(errno, "cannot open /dev/null");
	return null;
}

void set_variable(const char *name, const char *value)
{
	if (setenv(name, value, true))
		fail(errno, "cannot set %s", name);
}

/*
 * The child leads a process group, and dies with its parent: a stray producer would spoil every
 * later figure.
 */
pid_t fork_child(void)
{
	pid_t pid = fork_tied_child(SIGKILL);

	if (pid < 0)
		fail(errno, "cannot fork");
	/*
	 * Both processes make this call, so the group exists whichever runs first. The parent's
	 * call fails harmlessly if the child has already run its program, or has ended.
	 */
	if (setpgid(pid, pid) && pid == 0)
		fail(errno, "cannot make a process group");
	return pid;
}

/* Replaces this process. A descriptor of -1 is inherited. */
void exec_program(const char *path, const char *const argv[], int input, int output, int errors)
{
	const int streams[] = { input, output, errors };

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (streams[fd] >= 0 && dup2(streams[fd], fd) < 0)
			fail(errno, "cannot redirect %s", path);
	if (signal(SIGPIPE, SIG_DFL) == SIG_ERR)
		fail(errno, "cannot reset SIGPIPE");
	execvp(path, (char *const *)argv);
	/* There is no message, since trying to run a program is how a missing one is detected. */
	_exit(127);
}

/* Runs exec_program() in a new child. */
pid_t spawn(const char *path, const char *const argv[], int input, int output, int errors)
{
	pid_t pid = fork_child();

	if (!pid)
		exec_program(path, argv, input, output, errors);
	return pid;
}

/* Kills the process group of a child, and reaps the child. A @pid of 0 means that there is none. */
void stop_child(pid_t pid)
{
	if (!pid)
		return;
	if (killpg(pid, SIGKILL) && errno != ESRCH)
		fail(errno, "cannot stop a child");
	/* The timer of a reader may interrupt this. */
	while (waitpid(pid, NULL, 0) < 0) {
		if (errno != EINTR)
			fail(errno, "cannot wait for a child");
	}
}

/* Waits for a child to end. Returns the CPU seconds that it and its own children took. */
double reap(pid_t pid, int *status)
{
	struct rusage usage;

	if (wait4(pid, status, 0, &usage) < 0)
		fail(errno, "cannot wait for a child");
	return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static sigset_t child_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	return set;
}

/* Call this before await_child_exit(), and before the children start. */
void block_sigchld(void)
{
	const struct sigaction action = { .sa_flags = SA_NOCLDSTOP };
	sigset_t set = child_signal();

	/* A child that is only stopped has not ended. */
	if (sigaction(SIGCHLD, &action, NULL))
		fail(errno, "cannot set the action for SIGCHLD");
	if (sigprocmask(SIG_BLOCK, &set, NULL))
		fail(errno, "cannot block SIGCHLD");
}

/* Sleeps until a child ends, or for @seconds at most. Returns whether a child ended. */
bool await_child_exit(double seconds)
{
	struct timespec time = timespec_of(seconds);
	sigset_t set = child_signal();

	return sigtimedwait(&set, NULL, &time) > 0;
}

struct attempt {
	bool (*function)(const struct row *row);
	const struct row *row;
	bool succeeded;
};

static void make_attempt(void *data)
{
	struct attempt *attempt = data;

	attempt->succeeded = attempt->function(attempt->row);
}

/* Whatever @function mounts, opens or restricts goes away with the child. */
bool succeeds_in_a_child(bool (*function)(const struct row *row), const struct row *row)
{
	struct attempt attempt = { .function = function, .row = row };

	if (run_in_child(make_attempt, &attempt, sizeof(attempt), SIGKILL) < 0)
		fail(errno, "cannot fork");
	return attempt.succeeded;
}

/* Reads the first line that the program prints for @option, which is empty if it cannot run. */
void read_version(const char *path, const char *option, char version[VERSION_SIZE])
{
	ssize_t got = 0;
	int ends[2];
	pid_t pid;

	make_pipe(ends);
	pid = spawn(path, (const char *[]){ path, option, NULL }, -1, ends[1], ends[1]);
	close(ends[1]);
	version[0] = '\0';
	for (size_t size = 0; !strchr(version, '\n'); size += got) {
		if (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, START_SECONDS * 1000) <= 0)
			break;
		got = read(ends[0], version + size, VERSION_SIZE - 1 - size);
		if (got <= 0)
			break;
		version[size + got] = '\0';
	}
	*strchrnul(version, '\n') = '\0';
	stop_child(pid);
	close(ends[0]);
}
