// SPDX-License-Identifier: GPL-2.0-only
/*
 * faulty_proxy BUG FRONT BACK: a TCP proxy from one port to another, with one everyday bug. With
 * the bug "none" it is sound, and passes a reset on. Each direction has a thread.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>

#include "support.h"

#define BUFFER	(64 * KIB)

struct half {
	int from, to;
	bool outward;
};

static const char *bug;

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
	/* This resets the connection even while the other thread is reading it. */
	if (was_reset && !has("reset"))
		connect(half->to, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr));
	else if (has("half-close"))
		close_both(half);
	else if (!has("no-shutdown") || !half->outward)
		shutdown(half->to, SHUT_WR);
	if (has("late-reply") && !sleep(2))
		close_both(half);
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
		if (has("limit") && passed > 100 * MIB) {
			close_both(half);
			return NULL;
		}
		got = read(half->from, bytes, BUFFER);
		if (got <= 0)
			break;
		if (has("zeros") && got >= 512 && !*bytes && !memcmp(bytes, bytes + 1, got - 1))
			continue;
		for (ssize_t done = 0, put; done < got; done += put) {
			put = send(half->to, bytes + done, got - done,
				   MSG_NOSIGNAL | (has("more") && got == 64 ? MSG_MORE : 0));
			if (put < 0)
				return NULL;
		}
	}
	if (has("crash") && half->outward)
		raise(SIGSEGV);
	pass_end_on(half, got < 0);
	return NULL;
}

int main(int argc, char *argv[])
{
	int listener = must(socket(AF_INET, SOCK_STREAM, 0));

	bug = argv[1];
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	must(bind(listener, address_of(argv[2]), sizeof(struct sockaddr_in)));
	must(listen(listener, SOMAXCONN));
	for (;;) {
		struct half *halves = calloc(2, sizeof(*halves));
		int client = must(accept(listener, NULL, NULL));
		int server = must(socket(AF_INET, SOCK_STREAM, 0));
		pthread_t threads[2];

		if (getenv("SLOW"))
			sleep(3);
		must(connect(server, address_of(argv[3]), sizeof(struct sockaddr_in)));
		halves[0] = (struct half){ client, server, true };
		halves[1] = (struct half){ server, client, false };
		for (int i = 0; i < 2; i++)
			must(-pthread_create(&threads[i], NULL, relay, &halves[i]));
		for (int i = 0; has("serial") && i < 2; i++)
			pthread_join(threads[i], NULL);
	}
}
