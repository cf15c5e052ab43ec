// SPDX-License-Identifier: GPL-2.0-only
/*
 * faulty_proxy BUG FRONT BACK: a TCP proxy from port FRONT to port BACK, with one everyday bug.
 * With the bug "none" it is correct, and passes a reset on. With $ONCE set, it serves a single
 * connection. With $SLOW set, it takes three seconds to connect to the server.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>

#include "support.h"

#define BUFFER	(64 * KIB)

/* One direction of a connection. Each has its own thread. */
struct half {
	int from, to;
	bool to_server;
	struct half *other;
	bool was_queued;	/* its client was not the first */
	atomic_bool has_received;
	atomic_llong ended_at;	/* from time(), or 0 */
};

static const char *bug;
static atomic_int open_halves;

static bool has_bug(const char *name)
{
	return !strcmp(bug, name);
}

static struct sockaddr *address_of(const char *port)
{
	struct sockaddr_in *address = malloc(sizeof(*address));

	must_be_true(address);
	*address = (struct sockaddr_in){ AF_INET, htons(atoi(port)), { htonl(INADDR_LOOPBACK) } };
	return (struct sockaddr *)address;
}

/* The peer may have reset the connection already, which gives ENOTCONN. */
static void shut_down(int socket, int how)
{
	int result = shutdown(socket, how);

	if (result < 0 && errno != ENOTCONN)
		must(result);
}

static void close_both(const struct half *half)
{
	shut_down(half->to, SHUT_RDWR);
	shut_down(half->from, SHUT_RDWR);
}

/* Resets the connection, even while the other thread reads it. Some kernels then give EBUSY. */
static void reset(int socket)
{
	int result = connect(socket, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr));

	if (result < 0 && errno != EBUSY)
		must(result);
}

static void pass_end_on(const struct half *half, bool was_reset)
{
	if (was_reset && has_bug("abort-on-reset"))
		abort();
	if (was_reset && has_bug("error-on-reset"))
		exit(1);
	if (was_reset && has_bug("exit-on-reset"))
		exit(0);

	if (was_reset && !has_bug("reset") && !has_bug("sigpipe"))
		reset(half->to);
	else if (has_bug("half-close"))
		close_both(half);
	else if (!has_bug("no-shutdown") || !half->to_server)
		shut_down(half->to, SHUT_WR);
	if (has_bug("late-reply")) {
		sleep(2);
		close_both(half);
	}
}

static bool is_late_reply(const struct half *half)
{
	time_t request_ended_at = half->other->ended_at;

	return !half->to_server && request_ended_at && time(NULL) >= request_ended_at + 2;
}

/* Returns whether it has dealt with these bytes, and with the connection. */
static bool mishandle_late_reply(const struct half *half, const char *bytes, size_t size)
{
	if (has_bug("error-on-late-reply"))
		exit(1);
	if (!has_bug("half-reply") && !has_bug("half-reply-and-reset"))
		return false;
	must(send(half->to, bytes, size / 2, 0));
	if (has_bug("half-reply"))
		must(shutdown(half->to, SHUT_WR));
	else
		reset(half->to);
	return true;
}

static bool is_readable_within(int socket, int timeout_ms)
{
	int ready = poll(&(struct pollfd){ socket, POLLIN }, 1, timeout_ms);

	if (ready < 0 && errno == EINTR)
		return true;
	return must(ready) > 0;
}

/* Returns whether a bug closes the connection at this point, after @passed bytes. */
static bool cuts_connection(const struct half *half, size_t passed)
{
	/* A client that has sent more than this may be silent while it reads a long reply. */
	if (has_bug("idle") && half->to_server && passed < KIB)
		return !is_readable_within(half->from, 1800);
	if (has_bug("serial-and-cut"))
		return half->was_queued && passed >= KIB;
	return has_bug("limit") && passed > 100 * MIB;
}

static bool discards(const struct half *half, const char *bytes, size_t size)
{
	if (has_bug("greeting"))
		return !half->to_server && !half->other->has_received;
	if (has_bug("no-late-reply"))
		return is_late_reply(half);
	if (has_bug("zeros"))
		return size >= 512 && !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
	return false;
}

static bool send_all(int socket, const char *bytes, size_t size)
{
	int flags = has_bug("more") && size == 64 ? MSG_MORE : 0;

	while (size) {
		ssize_t sent = send(socket, bytes, size, flags);

		if (sent < 0)
			return false;
		bytes += sent;
		size -= sent;
	}
	return true;
}

static void *relay(void *context)
{
	static char shared[2][BUFFER];
	struct half *half = context;
	char *bytes = has_bug("crowd") ? shared[half->to_server] : allocate(BUFFER);
	ssize_t got;

	must(setsockopt(half->to, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	for (size_t passed = 0;; passed += got) {
		if (cuts_connection(half, passed)) {
			close_both(half);
			return NULL;
		}
		while (has_bug("spin") && !is_readable_within(half->from, 0))
			;
		got = read(half->from, bytes, BUFFER);
		if (got <= 0)
			break;
		half->has_received = true;
		if (discards(half, bytes, got))
			continue;
		if (is_late_reply(half) && mishandle_late_reply(half, bytes, got))
			return NULL;
		if (!send_all(half->to, bytes, got))
			return NULL;
	}
	if (has_bug("crash") && half->to_server)
		raise(SIGSEGV);
	half->ended_at = time(NULL);
	open_halves--;
	pass_end_on(half, got < 0);
	return NULL;
}

static void *swallow(void *context)
{
	int client = (intptr_t)context;
	char bytes[KIB];

	while (read(client, bytes, sizeof(bytes)) > 0)
		;
	close(client);
	return NULL;
}

/* Returns whether it has dealt with a client that came while another was being served. */
static bool handle_extra_client(int client)
{
	pthread_t thread;

	if (has_bug("turn-away"))
		close(client);
	else if (has_bug("swallow"))
		must(-pthread_create(&thread, NULL, swallow, (void *)(intptr_t)client));
	else
		return false;
	return true;
}

int main(int argc, char *argv[])
{
	int listener = must(socket(AF_INET, SOCK_STREAM, 0));
	bool is_serial;

	bug = argv[1];
	is_serial = has_bug("serial") || has_bug("serial-and-cut") || getenv("ONCE");
	signal(SIGPIPE, has_bug("sigpipe") ? SIG_DFL : SIG_IGN);
	must(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(listener, address_of(argv[2]), sizeof(struct sockaddr_in)));
	must(listen(listener, SOMAXCONN));
	for (bool is_first = true;; is_first = false) {
		struct half *halves = calloc(2, sizeof(*halves));
		int client = must(accept(listener, NULL, NULL));
		int server = must(socket(AF_INET, SOCK_STREAM, 0));
		pthread_t threads[2];

		if (getenv("ONCE"))
			close(listener);
		if (open_halves && handle_extra_client(client))
			continue;
		if (has_bug("lazy"))
			must(poll(&(struct pollfd){ client, POLLIN }, 1, -1));
		if (getenv("SLOW"))
			sleep(3);
		must(connect(server, address_of(argv[3]), sizeof(struct sockaddr_in)));
		halves[0] = (struct half){ client, server, true, &halves[1], !is_first };
		halves[1] = (struct half){ server, client, false, &halves[0] };
		open_halves += 2;
		for (int i = 0; i < 2; i++)
			must(-pthread_create(&threads[i], NULL, relay, &halves[i]));
		for (int i = 0; is_serial && i < 2; i++)
			must(-pthread_join(threads[i], NULL));
		if (getenv("ONCE"))
			return 0;
	}
}
