// SPDX-License-Identifier: GPL-2.0-only
/*
 * The only program in a guest that runs scenarios for "make compare". It is the guest's init.
 *
 * The host talks to it through shared memory, QEMU's ivshmem device. So nothing depends on the
 * pipes that are being tested, and the host keeps a transcript even if the kernel dies half-way.
 * scripts/yesvm/behaviour/server.py is the other end.
 */
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "interpreter.h"
#include "lib/child.h"
#include "lib/cli.h"

#define SHARED_MEMORY	"/sys/bus/pci/devices/0000:00:10.0/resource2"
#define REQUEST_SIZE	(4 << 20)
#define REPLY_SIZE	(8 << 20)
/* This is above the priorities of a scenario's threads, so that one which spins can be ended. */
#define PRIORITY	3
/* The guest's clock counts instructions, and a scenario takes a few million. */
#define TIMEOUT_SECONDS	1
/* The kernel starts its first threads with lower process IDs than this. */
#define MAX_EARLY_PID	100

/*
 * A request is a list of strings that ends with an empty one. Each is a scenario, or the path of a
 * file whose contents are wanted. Each gets a string as its reply.
 */
struct mailbox {
	atomic_uint is_ready;
	atomic_uint has_request;	/* the host sets it; we clear it after the last reply */
	atomic_uint reply_length;
	char request[REQUEST_SIZE];
	char reply[REPLY_SIZE];
};

static struct mailbox *mailbox;

static ssize_t add_to_reply(void *unused, const char *bytes, size_t size)
{
	if (size > REPLY_SIZE - mailbox->reply_length)
		fail(0, "the reply is too long");
	memcpy(mailbox->reply + mailbox->reply_length, bytes, size);
	mailbox->reply_length += size;
	return size;
}

static void mount_at(const char *folder, const char *type)
{
	if (mkdir(folder, 0755) && errno != EEXIST)
		fail(errno, "cannot make %s", folder);
	if (mount(type, folder, type, 0, NULL))
		fail(errno, "cannot mount %s", folder);
}

static void start_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int any = socket(AF_INET, SOCK_DGRAM, 0);

	if (any < 0 || ioctl(any, SIOCSIFFLAGS, &request))
		fail(errno, "cannot start the loopback interface");
	close(any);
}

/*
 * Before Linux 6.5, packets wait for ksoftirqd once it has been woken. It must preempt the
 * scenario's threads, or a TCP connection would sometimes not be there when it is accepted.
 */
static void raise_ksoftirqd_priority(void)
{
	const struct sched_param priority = { PRIORITY };

	for (pid_t pid = 2; pid < MAX_EARLY_PID; pid++) {
		char path[32], name[32];
		bool is_ksoftirqd;
		FILE *file;

		snprintf(path, sizeof(path), "/proc/%d/comm", pid);
		file = fopen(path, "r");
		if (!file)
			continue;
		is_ksoftirqd = fgets(name, sizeof(name), file) && !strcmp(name, "ksoftirqd/0\n");
		fclose(file);
		if (is_ksoftirqd && !sched_setscheduler(pid, SCHED_FIFO, &priority))
			return;
	}
	fail(errno, "cannot raise the priority of ksoftirqd");
}

static void set_up_guest(void)
{
	const struct rlimit priorities = { PRIORITY, PRIORITY };

	mount_at("/proc", "proc");
	mount_at("/sys", "sysfs");
	mount_at("/dev", "devtmpfs");
	mount_at("/dev/shm", "tmpfs");
	/* Unlike tmpfs, ramfs uses the page cache's own code, as a file system on a disk does. */
	mount_at("/tmp", "ramfs");
	if (chmod("/tmp", 01777))
		fail(errno, "cannot open /tmp to all users");
	start_loopback();
	raise_ksoftirqd_priority();
	/* A scenario that has become an ordinary user still starts real-time threads. */
	if (setrlimit(RLIMIT_RTPRIO, &priorities))
		fail(errno, "cannot allow real-time priorities");
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ PRIORITY }))
		fail(errno, "cannot get a real-time priority");
}

static void open_mailbox(void)
{
	int file = open(SHARED_MEMORY, O_RDWR);

	if (file < 0)
		fail(errno, "cannot open " SHARED_MEMORY);
	mailbox = mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (mailbox == MAP_FAILED)
		fail(errno, "cannot map " SHARED_MEMORY);
	close(file);

	stdout = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = add_to_reply });
	if (!stdout || setvbuf(stdout, NULL, _IOLBF, 0))
		fail(errno, "cannot redirect the output");
}

static void interpret_a_copy(void *text)
{
	interpret(allocated(strdup(text)));
}

/*
 * If the process does not simply exit, it may have left a thread spinning or a sysctl changed. So
 * the transcript's last line says what happened, and then the guest stops.
 */
static void run_in_process(char *scenario, const sigset_t *child_signal)
{
	const struct timespec timeout = { .tv_sec = TIMEOUT_SECONDS };
	pid_t pid = start_in_child(interpret_a_copy, scenario, SIGKILL);
	int status;

	if (pid < 0)
		fail(errno, "cannot start a process");
	if (sigtimedwait(child_signal, NULL, &timeout) < 0)
		puts("end: the process is stuck");
	else if (waitpid(pid, &status, 0) < 0)
		fail(errno, "cannot wait for a process");
	else if (WIFSIGNALED(status))
		printf("end: the process died of SIG%s\n", sigabbrev_np(WTERMSIG(status)));
	else if (WEXITSTATUS(status) != 0)
		printf("end: the process exited with status %d\n", WEXITSTATUS(status));
	else
		return;
	/* The kernel panics when init exits, and that ends QEMU. */
	exit(EXIT_FAILURE);
}

/* The file is one of gcov's, in debugfs. It is sent in hexadecimal, or is empty if missing. */
static void send_file(const char *path)
{
	FILE *file;
	int byte;

	if (access("/debug", F_OK))
		mount_at("/debug", "debugfs");
	file = fopen(path, "r");
	if (!file && errno == ENOENT)
		return;
	if (!file)
		fail(errno, "cannot open %s", path);
	while ((byte = getc(file)) != EOF)
		printf("%02x", byte);
	if (ferror(file))
		fail(errno, "cannot read %s", path);
	fclose(file);
}

int main(void)
{
	sigset_t child_signal;

	if (getpid() != 1)
		fail(0, "run this through scripts/compare");
	set_up_guest();
	open_mailbox();
	prepare_interpreter();
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	if (sigprocmask(SIG_BLOCK, &child_signal, NULL))
		fail(errno, "cannot block SIGCHLD");

	mailbox->is_ready = true;
	for (;;) {
		while (!mailbox->has_request)
			usleep(2000);
		for (char *item = mailbox->request; *item; item += strlen(item) + 1) {
			if (*item == '/')
				send_file(item);
			else
				run_in_process(item, &child_signal);
			if (putchar('\0') == EOF || fflush(stdout))
				fail(errno, "cannot reply");
		}
		mailbox->has_request = false;
	}
}
