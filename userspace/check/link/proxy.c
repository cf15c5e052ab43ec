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

/* Returns a copy of the host in @text, which ends at @colon, without an IPv6 address's brackets. */
static char *copy_host(const char *text, const char *colon)
{
	const char *end = colon;

	if (!colon)
		return allocated(strdup(LOOPBACK));
	if (text[0] == '[' && colon[-1] == ']') {
		text++;
		end--;
	}
	return allocated(strndup(text, end - text));
}

static bool is_port(const char *text)
{
	if (text[strspn(text, "0123456789")])
		return false;
	return atol(text) >= 1 && atol(text) <= 65535;
}

/* @text is the argument of @option, in the form [HOST:]PORT. */
static struct addrinfo *resolve_address(const char *option, const char *text)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(text, ':');
	const char *port = colon ? colon + 1 : text;
	struct addrinfo *found;
	char *host;
	int error;

	if (!is_port(port))
		fail(0, "%s takes [HOST:]PORT, with a port from 1 to 65535, not '%s'", option,
		     text);
	host = copy_host(text, colon);
	error = getaddrinfo(host, port, &hints, &found);
	if (error)
		fail(0, "%s: cannot resolve the host '%s': %s", option, host, gai_strerror(error));
	free(host);
	return found;
}

static void set_option(int fd, int level, int name, int value)
{
	if (setsockopt(fd, level, name, &value, sizeof(value)))
		fail(errno, "cannot set an option of a socket");
}

/* The connections that a listener accepts inherit these options from it. */
static int make_socket(const struct proxy *proxy, const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int buffer = proxy->setup->policy->socket_buffer;

	/* A host name may also have an address of a family that this kernel lacks. */
	if (fd < 0 && errno == EAFNOSUPPORT)
		return -1;
	if (fd < 0)
		fail(errno, "cannot make a socket");
	set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (buffer) {
		set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
		set_option(fd, SOL_SOCKET, SO_RCVBUF, buffer);
	}
	return fd;
}

static void start_listening(struct proxy *proxy)
{
	const struct addrinfo *address = resolve_address("--listen", proxy->request->listen);
	int fd = make_socket(proxy, address);

	if (fd < 0 || bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN))
		fail(errno, "cannot listen at %s", proxy->request->listen);
	proxy->waiting[proxy->waiting_count++] = (struct pollfd){ fd, POLLIN, 0 };
}

/* Returns whether @from's peer is @to. A socket that has been reset or closed has no peer. */
static bool has_peer(int from, int to)
{
	struct sockaddr_storage peer = {}, local = {};

	if (getpeername(from, (struct sockaddr *)&peer, &(socklen_t){ sizeof(peer) }))
		return false;
	if (getsockname(to, (struct sockaddr *)&local, &(socklen_t){ sizeof(local) }))
		return false;
	return !memcmp(&peer, &local, sizeof(peer));
}

/* Returns whether @fd is connected to @other, with nothing in between. */
static bool is_connected_to(int fd, int other)
{
	return has_peer(fd, other) && has_peer(other, fd);
}

int connect_client(const struct proxy *proxy)
{
	for (const struct addrinfo *address = proxy->address; address; address = address->ai_next) {
		int fd = make_socket(proxy, address);

		if (fd < 0)
			continue;
		if (!connect(fd, address->ai_addr, address->ai_addrlen)) {
			/* A socket that is assigned the unused target port connects to itself. */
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
	char **words = proxy->request->command;
	bool quiet = proxy->setup->policy->quiet;

	fork_descendant(&proxy->command, words);
	if (!proxy->command.pid) {
		int null = open_null();

		if (quiet)
			execute(words, null, null, null);
		/* Standard output is kept for our report. */
		execute(words, null, STDERR_FILENO, -1);
	}
	if (quiet)
		proxy->command.stop_signal = 0;
}

/* A command that has exited with status 0 may have left a daemon, which is still starting. */
static bool may_still_listen(const struct command *command)
{
	if (command->interrupted)
		return false;
	if (!command->ended)
		return true;
	return !command->status && read_usage().has_unstopped;
}

/* Starts the proxy if there is a command, and returns the first connection to it. */
static int start_and_connect(struct proxy *proxy)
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
		fail(0, "another program already listens at %s, so '%s' cannot be checked",
		     request->connect, request->command[0]);

	start_proxy(proxy);
	for (;;) {
		fd = connect_client(proxy);
		if (fd >= 0)
			return fd;
		error = errno;
		if (error != ECONNREFUSED || now() >= limit || !may_still_listen(command))
			break;
		await(command, NULL, RETRY_SECONDS);
	}

	if (command->ended && could_not_run(command->status))
		end_like(command->status);
	if (command->ended)
		complain(0, "'%s' exited before it accepted a connection", request->command[0]);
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

/*
 * The first connection that we accept need not be the client's. A proxy may connect for a pool or
 * for a health check, and make the real connection only once it has bytes to send.
 */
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
		(*count)--;
		files[i] = files[*count];
		if (is_connected_to(fd, proxy->first.client))
			fail(0, "there is no proxy between the --connect and --listen ports");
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
void close_first(struct proxy *proxy)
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
	/* If it has only just ended, its status has yet to be collected. */
	await(&proxy->command, NULL, 0);
}

/* Returns whether the bytes of a new client reach the server. */
static bool serves_new_client(struct proxy *proxy)
{
	struct flow flow = { .proxy = proxy, .connection = &proxy->first, .direction = TO_SERVER };
	struct result result;

	proxy->first.client = connect_client(proxy);
	if (proxy->first.client < 0)
		return false;
	proxy->greeting = (struct line){};
	open_flow(&flow, proxy->request->content, SECTOR, STAYS_OPEN);
	result = run_flows(&flow, 1);
	close_first(proxy);
	return result.received;
}

/* Returns whether a signal killed the command, or killed a program that it ran as a shell. */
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
	/* This is static because the echo server's thread may outlive this call. */
	static struct proxy proxy;
	struct result result;

	proxy = (struct proxy){ .request = request, .setup = setup, .first.server = -1 };
	if (request->listen)
		start_listening(&proxy);
	proxy.address = resolve_address("--connect", request->connect);
	proxy.first.client = start_and_connect(&proxy);
	if (signal(SIGPIPE, SIG_IGN) == SIG_ERR)
		fail(errno, "cannot ignore SIGPIPE");

	result = setup->exchange(&proxy);
	if (proxy.command.ended && !proxy.may_exit)
		result.status = proxy.command.status;
	close_first(&proxy);
	if (is_intact(&result) && request->listen && setup->tries_new_client)
		result.serves_again = serves_new_client(&proxy);
	if (is_intact(&result) && proxy.may_exit && !has_survived(&proxy)) {
		close_first(&proxy);
		result.ending = PROXY_DIED;
		result.status = proxy.command.ended ? proxy.command.status : 0;
	}
	if (was_killed(&proxy.command))
		result.status = proxy.command.status;
	end_descendants(&proxy.command, SIGTERM);
	if (has_crashed(proxy.command.status))
		result.status = proxy.command.status;
	if (proxy.command.interrupted)
		fail(0, "interrupted by a signal");
	return result;
}
