// SPDX-License-Identifier: GPL-2.0-only
/* Tests yes when strace makes its system calls fail, as a seccomp filter might. */
#include "modes.h"

/* The engine's three routes: tee() alone, tee() and then splice(), and splice() to a socket. */
enum { SHORT_LINE, LONG_LINE, SOCKET, ROUTES };

/*
 * Runs yes under strace, and checks its output. @first and @second are options for "strace -e", and
 * @log is the file for the trace.
 */
static void check_traced(struct __test_metadata *_metadata, int route, char *first, char *second,
			 char *log)
{
	struct pattern line = line_of(route == LONG_LINE ? 70001 : 13);
	char *const argv[] = { "strace", "-o", log, "-e", first, "-e", second,
			       in_tree("userspace/yes"), strndup(line.bytes, line.size - 1), NULL };
	struct program program;
	int ends[2];

	/* Two slots, so that the later calls come soon. */
	make_pipe(ends, 2 * PAGE);
	if (route == SOCKET)
		must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	program = start("/usr/bin/strace", argv, ends[1], NULL);
	close(ends[1]);
	EXPECT_TRUE(delivers(ends[0], line, 0, 6 * MIB))
		TH_LOG("route %d, %s", route, second);
	shutdown(ends[0], SHUT_RD);
	close(ends[0]);
	finish(program);
}

static void check_refusal(struct __test_metadata *_metadata, int route, const char *call,
			  const char *error, const char *when)
{
	char log[] = "/tmp/yesdev-strace-XXXXXX", trace[32], inject[80];

	close(must(mkstemp(log)));
	snprintf(trace, sizeof(trace), "trace=%s", call);
	snprintf(inject, sizeof(inject), "inject=%s:error=%s:when=%s", call, error, when);
	check_traced(_metadata, route, trace, inject, log);
	/* This ends the test if no call was refused after all. */
	must_be_true(file_contains(log, "(INJECTED)"));
	unlink(log);
}

TEST_F(yes, survives_refusals_of_tee)
{
	for (int route = 0; route < ROUTES; route++)
		check_refusal(_metadata, route, "tee", "ENOSYS", "1+");
	check_refusal(_metadata, SHORT_LINE, "tee", "EPERM", "5+");
	check_refusal(_metadata, LONG_LINE, "tee", "EPERM", "3+");
}

TEST_F(yes, survives_refusals_of_splice)
{
	check_refusal(_metadata, SOCKET, "splice", "ENOSYS", "1+");
	check_refusal(_metadata, SOCKET, "splice", "EPERM", "3+");
	/* The first of these comes in mid-line, before the pipe has grown. */
	check_refusal(_metadata, LONG_LINE, "splice", "EACCES", "3+");
	check_refusal(_metadata, LONG_LINE, "splice", "EACCES", "7+");
}

TEST_F(yes, survives_refusals_of_its_set_up)
{
	check_refusal(_metadata, SHORT_LINE, "/^pipe", "EMFILE", "1+");
	check_refusal(_metadata, SHORT_LINE, "/^pipe", "EPERM", "2+");
	check_refusal(_metadata, LONG_LINE, "/^pipe", "ENFILE", "2+");
	check_refusal(_metadata, SHORT_LINE, "/^fcntl", "EPERM", "2+");
	if (variant->has_device)
		check_refusal(_metadata, SHORT_LINE, "ioctl", "ENOMEM", "1+");
}

TEST(survives_refusals_of_its_socket)
{
	hide_device("/dev/null");
	check_refusal(_metadata, SHORT_LINE, "socketpair", "EPERM", "1+");
	check_refusal(_metadata, SHORT_LINE, "splice", "EINVAL", "1");
}

TEST_F(with_device, pipe_needs_no_socket_call)
{
	char *const argv[] = { "strace", "-o", "/dev/null", "-e", "inject=%network:signal=KILL",
			       in_tree("userspace/yes"), NULL };
	struct program program = start("/usr/bin/strace", argv, self->pipe[1], NULL);

	close(self->pipe[1]);
	/* Well past the plain writes, and the growth of the pipe. */
	discard(self->pipe[0], 512 * MIB);
	close(self->pipe[0]);
	EXPECT_EQ(128 + SIGPIPE, finish(program).status);
}

/*
 * Returns a strace expression that selects every system call that the man page does not list. The
 * suffixes cover the names that 32-bit programs use for some of the calls.
 */
static char *trace_undocumented_calls(void)
{
	char *text = NULL, *set, *end;
	size_t size;
	FILE *out = open_memstream(&set, &size);
	FILE *manual = fopen(in_tree("userspace/shim/fastyes.1"), "r");

	must(getdelim(&text, &(size_t){ 0 }, '\0', manual));
	text = strchr(strstr(strstr(text, "A seccomp filter that kills"), ".Bd"), '\n');
	*strstr(text, ".Ed") = '\0';
	fputs("trace=!/^(execve", out);
	for (char *name = strtok_r(text, "\n ", &end); name; name = strtok_r(NULL, "\n ", &end))
		fprintf(out, "|%s", name);
	fputs("|_llseek)(2|32|64|_time64)?$", out);
	fclose(out);
	return set;
}

/* Returns whether a line of @trace shows a call of exactly @name. */
static bool trace_has_call(const char *trace, const char *name)
{
	size_t length = strlen(name);

	while (*trace) {
		if (!strncmp(trace, name, length) && trace[length] == '(')
			return true;
		trace = strchrnul(trace, '\n');
		if (*trace)
			trace++;
	}
	return false;
}

/* A run with --version shows which calls the loader and libc make at startup. Those are allowed. */
TEST_F(yes, stream_needs_only_the_calls_in_its_manual)
{
	char log[] = "/tmp/yesdev-strace-XXXXXX", *set = trace_undocumented_calls();
	char *const argv[] = { "strace", "-o", log, "-e", set, in_tree("userspace/yes"),
			       "--version", NULL };
	char *startup_trace = NULL, *line = NULL;
	FILE *file = fdopen(must(mkstemp(log)), "r");

	if (getenv("GCOV_PREFIX"))
		SKIP(return, "saving the counts for coverage takes more calls");
	run("/usr/bin/strace", argv, NULL);
	must(getdelim(&startup_trace, &(size_t){ 0 }, '\0', file));
	for (int route = 0; route < ROUTES; route++) {
		check_traced(_metadata, route, set, "signal=none", log);
		for (rewind(file); getline(&line, &(size_t){ 0 }, file) > 0;) {
			line[strcspn(line, "(")] = '\0';
			/* strace reports the exit in a line that starts with "+++". */
			EXPECT_TRUE(*line == '+' || trace_has_call(startup_trace, line))
				TH_LOG("route %d calls %s", route, line);
		}
	}
	unlink(log);
}

TEST_F(yes, retries_interrupted_calls)
{
	check_refusal(_metadata, SHORT_LINE, "tee", "EINTR", "4+2");
	check_refusal(_metadata, LONG_LINE, "splice", "EINTR", "1+2");
	check_refusal(_metadata, LONG_LINE, "write", "EINTR", "1+2");
}

TEST(write_that_takes_nothing_is_a_full_device)
{
	char *const argv[] = { "strace", "-o", "/dev/null", "-e",
			       "inject=" OUTPUT_CALLS ":retval=0:when=1", in_tree("userspace/yes"),
			       NULL };
	struct outcome seen = run("/usr/bin/strace", argv, NULL);

	EXPECT_EQ(1, seen.status);
	EXPECT_NE(NULL, strstr(seen.errors, strerror(ENOSPC)));
}

TEST_HARNESS_MAIN
