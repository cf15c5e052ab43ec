// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checking a TCP proxy, on one connection. The stream goes to the server and ends with a
 * half-close, and only then does another come back, so the proxy must pass that on.
 */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "trials.h"

#define LOOPBACK	"127.0.0.1"
#define START_SECONDS	60
#define RETRY_SECONDS	0.005
#define MAX_IDLE	256
/* So that a slow reader holds the proxy up sooner. */
#define TRIAL_BUFFER	(64 << 10)

/* [HOST:]PORT, where an IPv6 address is in brackets. */
static struct addrinfo *resolve(const char *option, const char *text)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
	int brackets = colon && *text == '[' && colon[-1] == ']', error;
	char *host = colon ? strndup(text + brackets, colon - text - 2 * brackets) : LOOPBACK;
	struct addrinfo *found;

	if (!*port || port[strspn(port, "0123456789")] || atol(port) < 1 || atol(port) > 65535)
		fail(0, "%s takes [HOST:]PORT, with a port from 1 to 65535, not '%s'", option,
		     text);
	error = getaddrinfo(host, port, &hints, &found);
	if (error)
		fail(0, "%s: cannot find '%s': %s", option, host, gai_strerror(error));
	return found;
}

/* What is set on a listener goes for the connections that it accepts. */
static int make_socket(const struct addrinfo *address, const struct trial *trial)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (trial) {
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ TRIAL_BUFFER }, sizeof(int));
	}
	return fd;
}

static int open_listener(const char *text, const struct trial *trial)
{
	const struct addrinfo *address = resolve("--listen", text);
	int fd = make_socket(address, trial);

	if (fd < 0 || bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN))
		fail(errno, "cannot listen at %s", text);
	return fd;
}

/* With nobody at a port, a socket that is given the same one connects to itself, and echoes. */
static bool is_own_peer(int fd)
{
	struct sockaddr_storage ours = {}, theirs = {};

	getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){ sizeof(ours) });
	getpeername(fd, (struct sockaddr *)&theirs, &(socklen_t){ sizeof(theirs) });
	errno = ECONNREFUSED;
	return !memcmp(&ours, &theirs, sizeof(ours));
}

static int try_connecting(const struct addrinfo *address, const struct trial *trial)
{
	for (; address; address = address->ai_next) {
		int fd = make_socket(address, trial);

		if (!connect(fd, address->ai_addr, address->ai_addrlen) && !is_own_peer(fd))
			return fd;
		if (fd >= 0)
			close(fd);
	}
	return -1;
}

/* A command that ends with status 0 may have left a daemon. */
static int await_port(const struct check_request *request, const struct trial *trial,
		      struct command *command)
{
	const struct addrinfo *address = resolve("--connect", request->connect);
	double limit = now() + START_SECONDS;
	int fd = try_connecting(address, trial), error;

	if (!request->command[0] && fd < 0)
		fail(errno, "cannot connect to %s", request->connect);
	if (!request->command[0])
		return fd;
	if (fd >= 0)
		fail(0, "something is at %s already, so it would not be '%s' that is checked",
		     request->connect, request->command[0]);

	start_command(command, request->command);
	if (!command->pid) {
		int null = open("/dev/null", O_RDWR | O_CLOEXEC);

		execute(request->command, null, trial ? null : STDERR_FILENO, trial ? null : -1);
	}
	command->stop_signal = trial ? 0 : command->stop_signal;
	while ((fd = try_connecting(address, trial)) < 0 && errno == ECONNREFUSED &&
	       now() < limit && !command->interrupted &&
	       !(command->ended && (command->status || !read_activity().unstopped)))
		await(command, NULL, RETRY_SECONDS);
	if (fd >= 0)
		return fd;

	error = errno;
	if (command->ended && could_not_run(command->status))
		end_like(command->status);
	if (command->ended)
		complain(0, "'%s' has ended", request->command[0]);
	end_command(command, SIGTERM);
	fail(error, "cannot connect to %s", request->connect);
}

/* A proxy may connect only once it has bytes, and before that for a pool or a health check. */
int accept_stream(struct pumps *pumps, int listener)
{
	struct pollfd files[MAX_IDLE + 1] = { { listener, POLLIN, 0 } };
	int count = 1;
	char byte;

	while (!pumps->stopping) {
		if (poll(files, count, -1) < 0)
			continue;
		for (int i = count - 1; i > 0; i--) {
			if (!files[i].revents)
				continue;
			if (!pumps->length || recv(files[i].fd, &byte, 1, MSG_PEEK) > 0)
				return files[i].fd;
			close(files[i].fd);
			files[i] = files[--count];
		}
		if (files[0].revents && count <= MAX_IDLE)
			files[count++] = (struct pollfd){ accept(listener, NULL, NULL), POLLIN, 0 };
		files[0].events = count <= MAX_IDLE ? POLLIN : 0;
	}
	return -1;
}

/* It ends with the process, which is the trial's own. */
static void *echo(void *context)
{
	struct pumps *pumps = context;
	int fd = accept_stream(pumps, pumps->echo_listener);
	static char bytes[SPAN];
	ssize_t got;

	while ((got = read(fd, bytes, sizeof(bytes))) > 0 && write(fd, bytes, got) == got)
		;
	shutdown(fd, SHUT_WR);
	return NULL;
}

static void start_echo(struct pumps *pumps)
{
	pumps->echo_listener = pumps->listener;
	pumps->listener = -1;
	start_thread(echo, pumps);
}

static struct result send_one_way(struct pumps *pumps, struct command *command, int from, int to,
				  const char *direction)
{
	struct result result;

	pumps->sockets = true;
	pumps->checker.indirect = true;
	pumps->input.fd = from;
	pumps->output.fd = to;
	result = run_pumps(pumps, command);
	if (!result.killed && !result.fault && pumps->reset)
		result.killed = "every byte arrived, but the connection was reset";
	if (!is_intact(&result))
		result.direction = direction;
	return result;
}

static struct result add_up(struct result there, struct result back)
{
	if (!back.received && back.fault == ENDED_EARLY && !back.killed)
		back.killed = "the connection was closed, where only a half-close was sent";
	if (!is_intact(&back))
		return back;
	there.referenced = there.referenced == UNKNOWN_LENGTH || back.referenced == UNKNOWN_LENGTH ?
				   UNKNOWN_LENGTH :
				   there.referenced + back.referenced;
	there.expected += back.expected;
	there.received += back.received;
	there.seconds += back.seconds;
	return there;
}

struct result check_proxy(const struct check_request *request, const struct trial *trial)
{
	struct pumps *pumps = open_pumps(request, trial);
	struct command command = {};
	struct result result;
	bool serving;
	int client;

	if (request->listen)
		pumps->listener = open_listener(request->listen, trial);
	client = await_port(request, trial, &command);
	signal(SIGPIPE, SIG_IGN);
	if (request->listen && trial && trial->echoes)
		start_echo(pumps);

	serving = pumps->listener >= 0;
	result = send_one_way(pumps, &command, client, serving ? -1 : client,
			      serving ? "to the server" : "to the echo and back");
	if (serving && is_intact(&result))
		result = add_up(result, send_one_way(open_pumps(request, trial), &command,
						     pumps->output.fd, client, "to the client"));
	end_command(&command, SIGTERM);
	if (command.interrupted)
		fail(0, "interrupted");
	return result;
}
