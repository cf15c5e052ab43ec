// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the C tests share. They check bytes with matches(), which uses none of the programs' code.
 */
#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <stdnoreturn.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/utsname.h>

#include "lib/child.h"
#include "lib/proc_number.h"
#include "support.h"

long long check_call(long long result, const char *call, const char *file, int line)
{
	if (result < 0) {
		fprintf(stderr, "# %s:%d: %s: %s\n", file, line, call, strerror(errno));
		abort();
	}
	return result;
}

static noreturn void abort_without_number(const char *path, const char *key)
{
	fprintf(stderr, "# cannot read '%s' in %s: %s\n", key, path, strerror(errno));
	abort();
}

int open_device(void)
{
	return must(open("/dev/yes", O_RDONLY | O_CLOEXEC));
}

int configure(int fd, struct pattern pattern, struct yesdev_config config)
{
	if (pattern.bytes) {
		config.flags |= YESDEV_PATTERN;
		config.pattern = (uintptr_t)pattern.bytes;
		config.pattern_size = pattern.size;
	}
	return error_of(ioctl(fd, YESDEV_SET_CONFIG, &config));
}

int set_pattern(int fd, struct pattern pattern)
{
	return configure(fd, pattern, (struct yesdev_config){});
}

int open_pattern(struct pattern pattern)
{
	int fd = open_device();

	must(-set_pattern(fd, pattern));
	return fd;
}

int open_finite(struct pattern pattern, uint64_t length)
{
	struct yesdev_config config = { .flags = YESDEV_LENGTH, .length = length };
	int fd = open_device();

	must(-configure(fd, pattern, config));
	return fd;
}

long long fd_number(int fd, const char *key)
{
	long long number;

	if (!read_fdinfo_number(fd, key, &number))
		abort_without_number("fdinfo", key);
	return number;
}

struct yesdev_config config_of(int fd)
{
	struct yesdev_config config = {};

	must(ioctl(fd, YESDEV_GET_CONFIG, &config));
	return config;
}

char *allocate(size_t size)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	must_be_true(memory != MAP_FAILED);
	return memory;
}

bool matches(struct pattern pattern, uint64_t position, const char *bytes, size_t count)
{
	size_t offset = position % pattern.size, size = pattern.size;
	size_t head = MIN(count, size - offset), tail = MIN(count - head, offset);

	/*
	 * Compare one period with the pattern, and the rest with that period. This is much faster
	 * under emulation than a loop over the bytes.
	 */
	if (!memcmp(bytes, pattern.bytes + offset, head) &&
	    !memcmp(bytes + head, pattern.bytes, tail) &&
	    (count <= size || !memcmp(bytes + size, bytes, count - size)))
		return true;

	while (*bytes++ == pattern.bytes[position % size])
		position++;
	fprintf(stderr, "# byte %ju is wrong\n", (uintmax_t)position);
	return false;
}

bool delivers(int fd, struct pattern pattern, uint64_t position, size_t count)
{
	static char buffer[128 * KIB];

	while (count) {
		ssize_t got = read(fd, buffer, MIN(count, sizeof(buffer)));

		if (got < 0 && errno == EINTR)
			continue;
		if (got <= 0) {
			fprintf(stderr, "# read gave %zd with %zu bytes to go\n", got, count);
			return false;
		}
		if (!matches(pattern, position, buffer, got))
			return false;
		position += got;
		count -= got;
	}
	return true;
}

bool shared_cache_is_intact(void)
{
	int fd = open_device(), size = config_of(fd).cache_size, ends[2];
	bool intact;

	make_pipe(ends, size);
	intact = splice(fd, NULL, ends[1], NULL, size, 0) == size &&
		 delivers(ends[0], DEFAULT, 0, size);
	close(fd);
	close(ends[0]);
	close(ends[1]);
	return intact;
}

int rounds(int usual, int in_long_run)
{
	return getenv("YESDEV_LONG") ? in_long_run : usual;
}

void seed_random(unsigned int stream)
{
	const char *text = getenv("YESDEV_SEED");
	long seed = text ? atol(text) : 1;

	if (!stream)
		fprintf(stderr, "# YESDEV_SEED=%ld\n", seed);
	srand48(seed * 100003 + stream);
}

uint64_t random_below(uint64_t limit)
{
	uint64_t high = (uint32_t)mrand48();

	return (high << 32 | (uint32_t)mrand48()) % limit;
}

size_t random_size(size_t limit)
{
	size_t ceiling = 2UL << random_below(64 - __builtin_clzll(limit));

	return 1 + random_below(MIN(ceiling, limit));
}

struct pattern random_pattern(size_t size)
{
	char *bytes = malloc(size);

	for (size_t i = 0; i < size; i++)
		bytes[i] = lrand48();
	return (struct pattern){ bytes, size };
}

void make_pipe(int ends[2], int size)
{
	must(pipe2(ends, O_CLOEXEC));
	if (size)
		must(fcntl(ends[1], F_SETPIPE_SZ, size));
}

void pin_cache(int fd, int output)
{
	must(splice(fd, NULL, output, NULL, 1, SPLICE_F_NONBLOCK));
	close(fd);
}

int queued(int fd)
{
	int count;

	must(ioctl(fd, FIONREAD, &count));
	return count;
}

pid_t fork_child(void)
{
	return must(fork_tied_child(SIGKILL));
}

int status_of(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool kernel_before(int major, int minor)
{
	struct utsname names;
	char version[16];

	must(uname(&names));
	snprintf(version, sizeof(version), "%d.%d", major, minor);
	return strverscmp(names.release, version) < 0;
}

void stay_on_one_cpu(void)
{
	cpu_set_t cpus = {};

	CPU_SET(must(sched_getcpu()), &cpus);
	must(sched_setaffinity(0, sizeof(cpus), &cpus));
}

void become_nobody(void)
{
	pid_t parent = getppid();

	if (geteuid())
		return;
	must(setgroups(0, NULL));
	must(setgid(NOBODY));
	must(setuid(NOBODY));
	/*
	 * A change of user resets both of these. Root owns the /proc/self of a process that is not
	 * dumpable.
	 */
	must(prctl(PR_SET_DUMPABLE, 1));
	must_be_true(die_with_parent(parent, SIGKILL));
}

int isolate_mounts(void)
{
	int namespaces = CLONE_NEWNS;

	if (geteuid())
		namespaces |= CLONE_NEWUSER;
	if (unshare(namespaces))
		return -1;
	return mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

void hide_device(const char *stand_in)
{
	if (access("/dev/yes", F_OK))
		return;
	must(isolate_mounts());
	must(mount(stand_in, "/dev/yes", NULL, MS_BIND, NULL));
}

long long read_number(const char *path, const char *key)
{
	long long number;

	if (!read_proc_number(path, key, &number))
		abort_without_number(path, key);
	return number;
}

bool file_contains(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	must_be_true(file);
	while (!found && getline(&line, &size, file) >= 0)
		found = strstr(line, text);
	free(line);
	fclose(file);
	return found;
}

void write_text(const char *path, const char *text)
{
	int fd = must(open(path, O_WRONLY));

	must(write(fd, text, strlen(text)));
	close(fd);
}

char *in_tree(const char *path)
{
	char *self = realpath("/proc/self/exe", NULL), *joined;

	must_be_true(self);
	/* The top is a checkout, with the tests in its build/, or an installed collection. */
	do {
		errno = ENOENT;
		must_be_true(strrchr(self, '/'));
		*strrchr(self, '/') = '\0';
		must(asprintf(&joined, "%s/%s", self, path));
	} while (access(joined, F_OK));
	free(self);
	return joined;
}

/*
 * The programs leave their memory for exit() to free. And kselftest's runner preloads stdbuf's
 * library, ahead of ASan's.
 */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:verify_asan_link_order=0";
}
