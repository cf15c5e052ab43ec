// SPDX-License-Identifier: GPL-2.0-only
/*
 * faulty_proxy BUG FRONT BACK: a TCP proxy from one port to another, with one everyday bug. With
 * the bug "none" it is sound, and passes a reset on. Each direction has a thread. With $ONCE set,
 * it serves a single connection.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>

#include "support.h"

#define BUFFER	(64 * KIB)

struct half {
	int from, to;
	bool outward;
	struct half *other;
	bool has_waited;
	atomic_bool has_spoken;
	atomic_llong ended_at;	/* from time(), or 0 */
};

static const char *bug;
static atomic_int open_halves;

static bool has(const char *name)
{
	return !strcmp(bug, name);
}

static struct sockaddr *address_of(const char *port)
{
	struct sockaddr_in *address = malloc(sizeof(*address));

	*address = (struct sockaddr_in){ AF_INET, htons(atoi(port)), { htonl(INADDR_LOOPBACK) } };
	return (struct sockaddr *)address;
}

static void close_both(const struct half *half)
{
	shutdown(half->to, SHUT_RDWR);
	shutdown(half->from, SHUT_RDWR);
}

static void pass_end_on(const struct half *half, bool was_reset)
{
	if (was_reset && has("abort-on-reset"))
		abort();
	if (was_reset && (has("error-on-reset") || has("exit-on-reset")))
		exit(has("error-on-reset"));
	/* This resets the connection even while the other thread is reading it. */
	if (was_reset && !has("reset") && !has("sigpipe"))
		connect(half->to, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr));
	else if (has("half-close"))
		close_both(half);
	else if (!has("no-shutdown") || !half->outward)
		shutdown(half->to, SHUT_WR);
	if (has("late-reply") && !sleep(2))
		close_both(half);
}

static bool is_late_reply(const struct half *half)
{
	time_t request_ended_at = half->other->ended_at;

	return !half->outward && request_ended_at && time(NULL) >= request_ended_at + 2;
}

/* Returns whether it has dealt with these bytes, and with the connection. */
static bool mishandle_late_reply(const struct half *half, const char *bytes, size_t size)
{
	if (has("error-on-late-reply"))
		exit(1);
	if (!has("half-reply") && !has("half-reply-and-reset"))
		return false;
	must(send(half->to, bytes, size / 2, 0));
	if (has("half-reply"))
		must(shutdown(half->to, SHUT_WR));
	else
		must(connect(half->to, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr)));
	return true;
}

static void *relay(void *context)
{
	static char shared[2][BUFFER];
	struct half *half = context;
	char *bytes = has("crowd") ? shared[half->outward] : allocate(BUFFER);
	ssize_t got;

	setsockopt(half->to, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	for (size_t passed = 0;; passed += got) {
		/* A client that has sent more may be silent while it reads a long reply. */
		if (has("idle") && half->outward && passed < KIB &&
		    !poll(&(struct pollfd){ half->from, POLLIN }, 1, 1800)) {
			close_both(half);
			return NULL;
		}
		while (has("spin") && !poll(&(struct pollfd){ half->from, POLLIN }, 1, 0))
			;
		if (has("serial-and-cut") && half->has_waited && passed >= KIB) {
			close_both(half);
			return NULL;
		}
		if (has("limit") && passed > 100 * MIB) {
			close_both(half);
			return NULL;
		}
		got = read(half->from, bytes, BUFFER);
		if (got <= 0)
			break;
		half->has_spoken = true;
		if (has("greeting") && !half->other->has_spoken && !half->outward)
			continue;
		if (is_late_reply(half) && has("no-late-reply"))
			continue;
		if (is_late_reply(half) && mishandle_late_reply(half, bytes, got))
			return NULL;
		if (has("zeros") && got >= 512 && !*bytes && !memcmp(bytes, bytes + 1, got - 1))
			continue;
		for (ssize_t done = 0, put; done < got; done += put) {
			put = send(half->to, bytes + done, got - done,
				   (has("more") && got == 64 ? MSG_MORE : 0));
			if (put < 0)
				return NULL;
		}
	}
	if (has("crash") && half->outward)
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

	if (has("turn-away"))
		close(client);
	else if (has("swallow"))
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
	is_serial = has("serial") || has("serial-and-cut") || getenv("ONCE");
	signal(SIGPIPE, has("sigpipe") ? SIG_DFL : SIG_IGN);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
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
		if (has("lazy"))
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
			pthread_join(threads[i], NULL);
		if (getenv("ONCE"))
			return 0;
	}
}
