// SPDX-License-Identifier: GPL-2.0-only
/* Starting a TCP proxy, connecting to it as its client, and being the server behind it. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/clock.h"
#include "lib/io.h"
#include "proxy.h"

#define LOOPBACK	"127.0.0.1"
#define START_SECONDS	60
#define HANG_UP_SECONDS	0.2
#define RETRY_SECONDS	0.002
/* A shell exits with this plus the number of the signal that killed its command. */
#define SHELL_SIGNAL	128

/* The text is [HOST:]PORT, where an IPv6 address is in brackets. */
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
static int make_socket(const struct proxy *proxy, const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int buffer = proxy->setup->manner->socket_buffer;

	/* A host name may also have an address of a family that this kernel lacks. */
	if (fd < 0 && errno == EAFNOSUPPORT)
		return -1;
	if (fd < 0)
		fail(errno, "cannot make a socket");
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (buffer) {
		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof(buffer));
	}
	return fd;
}

static void start_listening(struct proxy *proxy)
{
	const struct addrinfo *address = resolve("--listen", proxy->request->listen);
	int fd = make_socket(proxy, address);

	if (fd < 0 || bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN))
		fail(errno, "cannot listen at %s", proxy->request->listen);
	proxy->waiting[proxy->waiting_count++] = (struct pollfd){ fd, POLLIN, 0 };
}

/* Returns whether @fd is connected to @other, with nothing in between. */
static bool is_connected_to(int fd, int other)
{
	struct sockaddr_storage ends[4] = {};

	getsockname(fd, (struct sockaddr *)&ends[0], &(socklen_t){ sizeof(*ends) });
	getpeername(fd, (struct sockaddr *)&ends[1], &(socklen_t){ sizeof(*ends) });
	getpeername(other, (struct sockaddr *)&ends[2], &(socklen_t){ sizeof(*ends) });
	getsockname(other, (struct sockaddr *)&ends[3], &(socklen_t){ sizeof(*ends) });
	return !memcmp(ends, ends + 2, 2 * sizeof(*ends));
}

int connect_client(const struct proxy *proxy)
{
	for (const struct addrinfo *address = proxy->address; address; address = address->ai_next) {
		int fd = make_socket(proxy, address);

		if (fd < 0)
			continue;
		if (!connect(fd, address->ai_addr, address->ai_addrlen)) {
			/* With nobody at a port, a socket that is given it connects to itself. */
			if (!is_connected_to(fd, fd))
				return fd;
			errno = ECONNREFUSED;
		}
		if (is_out_of_resources(errno))
			fail(errno, "cannot connect to %s", proxy->request->connect);
		close(fd);
	}
	return -1;
}

static void start_proxy(struct proxy *proxy)
{
	bool quiet = proxy->setup->manner->quiet;

	fork_descendant(&proxy->command, proxy->request->command);
	if (!proxy->command.pid) {
		int null = open_null();

		execute(proxy->request->command, null, quiet ? null : STDERR_FILENO,
			quiet ? null : -1);
	}
	proxy->command.stop_signal = quiet ? 0 : proxy->command.stop_signal;
}

/* A command that ends with status 0 may have left a daemon. */
static int await_port(struct proxy *proxy)
{
	const struct check_request *request = proxy->request;
	struct command *command = &proxy->command;
	double limit = now() + START_SECONDS;
	int fd = connect_client(proxy), error;

	if (!request->command[0] && fd < 0)
		fail(errno, "cannot connect to %s", request->connect);
	if (!request->command[0])
		return fd;
	if (fd >= 0)
		fail(0, "something is at %s already, so it would not be '%s' that is checked",
		     request->connect, request->command[0]);

	start_proxy(proxy);
	while ((fd = connect_client(proxy)) < 0 && errno == ECONNREFUSED && now() < limit &&
	       !command->interrupted &&
	       !(command->ended && (command->status || !read_usage().unstopped)))
		await(command, NULL, RETRY_SECONDS);
	if (fd >= 0)
		return fd;

	error = errno;
	if (command->ended && could_not_run(command->status))
		end_like(command->status);
	if (command->ended)
		complain(0, "'%s' has ended", request->command[0]);
	end_descendants(command, SIGTERM);
	fail(error, "cannot connect to %s", request->connect);
}

static void accept_connection(struct proxy *proxy)
{
	int fd = accept(proxy->waiting[0].fd, NULL, NULL), error;

	if (fd < 0 && (errno == EINTR || errno == ECONNABORTED))
		return;
	if (fd < 0)
		fail(errno, "cannot accept a connection at %s", proxy->request->listen);
	error = write_all(fd, proxy->greeting.bytes, proxy->greeting.size);
	if (error && error != EPIPE && error != ECONNRESET)
		fail(error, "cannot send the greeting");
	proxy->waiting[proxy->waiting_count++] = (struct pollfd){ .fd = fd, .events = POLLIN };
}

/* A proxy may connect only once it has bytes, and before that for a pool or a health check. */
int poll_server(struct proxy *proxy, int wait_ms)
{
	struct pollfd *files = proxy->waiting;
	int *count = &proxy->waiting_count;
	char byte;

	files[0].events = *count <= MAX_IDLE ? POLLIN : 0;
	if (poll(files, *count, wait_ms) < 0) {
		if (errno != EINTR)
			fail(errno, "cannot wait for a connection");
		return -1;
	}
	for (int i = *count - 1; i > 0; i--) {
		int fd = files[i].fd;

		if (!files[i].revents)
			continue;
		files[i] = files[--*count];
		if (is_connected_to(fd, proxy->first.client))
			fail(0, "--connect leads straight to --listen, past any proxy");
		if (recv(fd, &byte, 1, MSG_PEEK) > 0 || !proxy->request->length)
			return fd;
		close(fd);
	}
	if (files[0].revents & POLLIN)
		accept_connection(proxy);
	return -1;
}

int accept_stream(struct proxy *proxy, const atomic_bool *stopping)
{
	int fd = -1;

	while (fd < 0 && !*stopping)
		fd = poll_server(proxy, -1);
	return fd;
}

/* A proxy may crash as a connection ends, so it gets the time to see that. */
void hang_up(struct proxy *proxy)
{
	double limit = now() + HANG_UP_SECONDS;

	if (proxy->first.client >= 0)
		close(proxy->first.client);
	if (proxy->first.server >= 0)
		close(proxy->first.server);
	proxy->first = (struct connection){ .client = -1, .server = -1 };
	if (!proxy->command.pid)
		return;
	while (!proxy->command.ended && now() < limit) {
		await(&proxy->command, NULL, RETRY_SECONDS);
		if (!read_usage().running)
			break;
	}
	/* If it has only just ended, its status is still to be taken. */
	await(&proxy->command, NULL, 0);
}

/* Returns whether the bytes of a new client reach the server. */
static bool serves_new_client(struct proxy *proxy)
{
	struct leg leg = { .proxy = proxy, .connection = &proxy->first, .direction = TO_SERVER };
	struct result result;

	proxy->first.client = connect_client(proxy);
	if (proxy->first.client < 0)
		return false;
	proxy->greeting = (struct line){};
	open_leg(&leg, proxy->request->content, SECTOR, STAYS_OPEN);
	result = run_legs(&leg, 1);
	hang_up(proxy);
	return result.received;
}

static bool was_killed(const struct command *command)
{
	int code = WEXITSTATUS(command->status);

	if (!command->ended)
		return false;
	return WIFSIGNALED(command->status) ||
	       (code > SHELL_SIGNAL && code <= SHELL_SIGNAL + SIGSYS);
}

/*
 * After a reset or the like, a proxy for a single connection may exit with an error, as socat
 * does. One that otherwise serves client after client must go on doing so. It gets a second try,
 * since it may turn clients away until it has finished with the last one.
 */
static bool has_survived(struct proxy *proxy)
{
	if (was_killed(&proxy->command))
		return false;
	if (!proxy->request->proxy_serves_again)
		return true;
	if (serves_new_client(proxy))
		return true;
	return serves_new_client(proxy);
}

struct result run_on_tcp(const struct check_request *request, const struct setup *setup)
{
	/* An echo's thread may outlive this call. */
	static struct proxy proxy;
	struct result result;

	proxy = (struct proxy){ .request = request, .setup = setup, .first.server = -1 };
	if (request->listen)
		start_listening(&proxy);
	proxy.address = resolve("--connect", request->connect);
	proxy.first.client = await_port(&proxy);
	signal(SIGPIPE, SIG_IGN);

	result = setup->exchange(&proxy);
	if (proxy.command.ended && !proxy.provoked)
		result.status = proxy.command.status;
	hang_up(&proxy);
	if (is_intact(&result) && request->listen && setup->tries_new_client)
		result.serves_again = serves_new_client(&proxy);
	if (is_intact(&result) && proxy.provoked && !has_survived(&proxy)) {
		hang_up(&proxy);
		result.ending = PROXY_DIED;
		result.status = proxy.command.ended ? proxy.command.status : 0;
	}
	if (was_killed(&proxy.command))
		result.status = proxy.command.status;
	end_descendants(&proxy.command, SIGTERM);
	if (has_crashed(proxy.command.status))
		result.status = proxy.command.status;
	if (proxy.command.interrupted)
		fail(0, "interrupted");
	return result;
}
