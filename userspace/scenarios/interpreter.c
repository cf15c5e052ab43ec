// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making the calls of a scenario that arrives as text. scripts/yesvm/behaviour/calls.py writes it.
 *
 * Each line is a call. It has 1 if interrupt_sleepers() comes first, or else 0; the index in fd[]
 * that gets its result, or else -1; its name; and its arguments. An argument is a number, a path,
 * or the name of something in runtime.h followed by that thing's own arguments. So
 * "0 -1 read fd 3 buffer 16 16" is read(fd[3], buffer(16), 16).
 */
#include <stdbool.h>
#include <stdnoreturn.h>

#include "interpreter.h"
#include "runtime.h"

#define MAX_CALLS	512
#define MAX_ARGUMENTS	6

union value {
	long number;
	void *pointer;
};

static char *lines[MAX_CALLS + 1];

static bool is(const char *word, const char *name)
{
	return *word == *name && !strcmp(word, name);
}

static noreturn void reject(const char *word)
{
	printf("cannot run the scenario: '%s' is unknown\n", word ? word : "");
	exit(125);
}

static union value evaluate(char **words);

static long next_number(char **words)
{
	return evaluate(words).number;
}

static void *evaluate_pointer(char *word, char **words)
{
	if (*word == '/')
		return word;
	if (is(word, "&fd"))
		return &fd[next_number(words)];
	if (is(word, "&address"))
		return &address;
	if (is(word, "zero_times"))
		return (void *)zero_times;
	if (is(word, "ready_events"))
		return ready_events();
	if (is(word, "inotify_events"))
		return inotify_events();
	if (is(word, "status"))
		return status();

	union value first = evaluate(words);

	if (is(word, "data"))
		return data(first.number);
	if (is(word, "buffer"))
		return buffer(first.number);
	if (is(word, "integer"))
		return integer(first.number);
	if (is(word, "limit"))
		return limit(first.number);
	if (is(word, "path_of"))
		return (void *)path_of(first.number);

	long second = next_number(words);

	if (is(word, "offset"))
		return offset(first.number, second);
	if (is(word, "poll_for"))
		return poll_for(first.number, second);
	if (is(word, "interest"))
		return interest(first.number, second);
	if (is(word, "pieces"))
		return pieces(first.pointer, second, next_number(words));
	reject(word);
}

/* Takes one argument from the start of @words. */
static union value evaluate(char **words)
{
	char *word = strsep(words, " ");

	if (!word)
		reject(word);
	if (*word == '-' || (*word >= '0' && *word <= '9'))
		return (union value){ .number = strtol(word, NULL, 10) };
	if (is(word, "getpid"))
		return (union value){ .number = getpid() };
	if (is(word, "fd"))
		return (union value){ .number = fd[next_number(words)] };
	return (union value){ .pointer = evaluate_pointer(word, words) };
}

/* These are argument @i as a number, and as a pointer. */
#define N(i)	(arguments[i].number)
#define P(i)	(arguments[i].pointer)

static long call_by_name(const char *name, const union value arguments[])
{
	if (is(name, "read"))
		return read(N(0), P(1), N(2));
	if (is(name, "write"))
		return write(N(0), P(1), N(2));
	if (is(name, "preadv2"))
		return preadv2(N(0), P(1), N(2), N(3), N(4));
	if (is(name, "pwritev2"))
		return pwritev2(N(0), P(1), N(2), N(3), N(4));
	if (is(name, "splice"))
		return splice(N(0), P(1), N(2), P(3), N(4), N(5));
	if (is(name, "tee"))
		return tee(N(0), N(1), N(2), N(3));
	if (is(name, "vmsplice"))
		return vmsplice(N(0), P(1), N(2), N(3));
	if (is(name, "sendfile"))
		return sendfile(N(0), N(1), P(2), N(3));
	if (is(name, "copy_file_range"))
		return copy_file_range(N(0), P(1), N(2), P(3), N(4), N(5));

	if (is(name, "poll"))
		return poll(P(0), N(1), N(2));
	if (is(name, "epoll_create1"))
		return epoll_create1(N(0));
	if (is(name, "epoll_ctl"))
		return epoll_ctl(N(0), N(1), N(2), P(3));
	if (is(name, "epoll_wait"))
		return epoll_wait(N(0), P(1), N(2), N(3));
	if (is(name, "inotify_init1"))
		return inotify_init1(N(0));
	if (is(name, "inotify_add_watch"))
		return inotify_add_watch(N(0), P(1), N(2));

	if (is(name, "pipe2"))
		return pipe2(P(0), N(1));
	if (is(name, "syscall"))
		return syscall(N(0), P(1));
	if (is(name, "open"))
		return open(P(0), N(1), N(2));
	if (is(name, "close"))
		return close(N(0));
	if (is(name, "fcntl"))
		return fcntl(N(0), N(1), N(2));
	if (is(name, "ioctl"))
		return ioctl(N(0), N(1), P(2));
	if (is(name, "fstat"))
		return fstat(N(0), P(1));
	if (is(name, "futimens"))
		return futimens(N(0), P(1));
	if (is(name, "ftruncate"))
		return ftruncate(N(0), N(1));
	if (is(name, "lseek"))
		return lseek(N(0), N(1), N(2));
	if (is(name, "eventfd"))
		return eventfd(N(0), N(1));
	if (is(name, "setrlimit"))
		return setrlimit(N(0), P(1));

	if (is(name, "socket"))
		return socket(N(0), N(1), N(2));
	if (is(name, "socketpair"))
		return socketpair(N(0), N(1), N(2), P(3));
	if (is(name, "listen"))
		return listen(N(0), N(1));
	if (is(name, "getsockname"))
		return getsockname(N(0), P(1), P(2));
	if (is(name, "connect"))
		return connect(N(0), P(1), N(2));
	if (is(name, "accept4"))
		return accept4(N(0), P(1), P(2), N(3));
	if (is(name, "setsockopt"))
		return setsockopt(N(0), N(1), N(2), P(3), N(4));

	if (is(name, "make_fifo"))
		return make_fifo();
	if (is(name, "set_sysctl"))
		return set_sysctl(P(0), N(1));
	if (is(name, "use_up_quota"))
		return use_up_quota(N(0));
	if (is(name, "wear_pipes"))
		return wear_pipes(N(0), N(1), N(2), N(3), N(4));
	if (is(name, "interrupt_sleepers"))
		return interrupt_sleepers(N(0));
	reject(name);
}

static long make_call(int number)
{
	union value arguments[MAX_ARGUMENTS] = {};
	char *words = lines[number];
	bool interrupts_first = next_number(&words);
	long index = next_number(&words);
	const char *name = strsep(&words, " ");
	long result;

	for (int i = 0; words && i < MAX_ARGUMENTS; i++)
		arguments[i] = evaluate(&words);
	if (interrupts_first)
		interrupt_sleepers(0);
	result = call_by_name(name, arguments);
	if (index >= 0)
		fd[index] = result;
	return result;
}

void prepare_interpreter(void)
{
	data(0);
}

void interpret(char *text)
{
	int count = 0;

	while (text && count < MAX_CALLS)
		lines[++count] = strsep(&text, "\n");
	errno = E2BIG;
	require(!text, "too many calls");
	run_scenario(count);
	exit(EXIT_SUCCESS);
}
