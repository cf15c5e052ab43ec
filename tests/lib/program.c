// SPDX-License-Identifier: GPL-2.0-only
/* Starting the programs under test, and watching them. */
#include <stdio.h>
#include <time.h>

#include "lib/tcp_pair.h"
#include "program.h"

struct program start(const char *path, char *const argv[], int output, void (*setup)(void))
{
	struct program program = { .errors = must(memfd_create("errors", MFD_CLOEXEC)) };
	/* Open it now, because @setup may drop the privilege that this needs. */
	int executable = must(open(path, O_RDONLY | O_CLOEXEC));

	program.pid = fork_child();
	if (!program.pid) {
		must(dup2(program.errors, STDERR_FILENO));
		must(output == CLOSED ? close(STDOUT_FILENO) : dup2(output, STDOUT_FILENO));
		if (setup)
			setup();
		must(fexecve(executable, argv, environ));
	}
	close(executable);
	return program;
}

struct program start_yes(struct pattern line, int output, void (*setup)(void))
{
	char *const argv[] = { "yes", strndup(line.bytes, line.size - 1), NULL };

	return start(in_tree("userspace/yes"), argv, output, setup);
}

struct outcome finish(struct program program)
{
	struct outcome outcome = { .status = status_of(program.pid) };

	must(pread(program.errors, outcome.errors, sizeof(outcome.errors) - 1, 0));
	close(program.errors);
	return outcome;
}

struct outcome run(const char *path, char *const argv[], void (*setup)(void))
{
	struct outcome outcome;
	char output[sizeof(outcome.output)] = {};
	struct program program;
	size_t size = 0, got;
	int ends[2];

	make_pipe(ends, 0);
	program = start(path, argv, ends[1], setup);
	close(ends[1]);
	while ((got = must(read(ends[0], output + size, sizeof(output) - 1 - size))))
		size += got;
	close(ends[0]);
	outcome = finish(program);
	memcpy(outcome.output, output, sizeof(output));
	return outcome;
}

struct pattern line_of(size_t size)
{
	char *bytes = malloc(size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = '0' + (i + i / 199) % 199;
	bytes[size - 1] = '\n';
	return (struct pattern){ bytes, size };
}

long long process_number(pid_t pid, const char *file, const char *key)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, file);
	return read_number(path, key);
}

static bool is_asleep(pid_t pid)
{
	char path[64], text[128] = {};
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fd = must(open(path, O_RDONLY));
	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return strstr(text, ") S ");
}

bool settles(pid_t pid)
{
	struct timespec before, after;
	clockid_t clock;

	must(-clock_getcpuclockid(pid, &clock));
	for (int tries = 0; tries < 100; tries++) {
		must(clock_gettime(clock, &before));
		usleep(100000);
		must(clock_gettime(clock, &after));
		/* On a busy machine, a process that waits for a CPU uses no CPU time either. */
		if (before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec &&
		    is_asleep(pid))
			return true;
	}
	return false;
}

void discard(int fd, uint64_t count)
{
	int null = must(open("/dev/null", O_WRONLY));

	while (count)
		count -= must(splice(fd, NULL, null, NULL, MIN(count, 1024 * MIB), 0) ?: -1);
	close(null);
}

void make_tcp_pair(int ends[2])
{
	must_be_true(make_tcp_pair_with(ends, (struct tcp_options){}));
}

void make_narrow_tcp_pair(int ends[2])
{
	/* The kernel raises these sizes to its minimum. */
	struct tcp_options options = { .send_buffer = 1, .receive_buffer = 1 };

	must_be_true(make_tcp_pair_with(ends, options));
}
