// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the client and the server do on a connection. Only those exchanges that ask about a
 * half-close need one, since many proxies close both halves when one ends.
 */
#include <errno.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "proxy.h"

#define REPLY_SIZE	1000
/* An echo may answer before the proxy has seen the half-close, unless much is on its way. */
#define ECHOED_SIZE	(2 << 20)
#define LATE_SECONDS	3
/* An end of file follows the last byte at once, so we wait no longer for bytes in its place. */
#define END_WAIT_MS	50
#define CROWD		MAX_LEGS
#define GREETING_SIZE	(2 * SECTOR)

static const struct result held_back = { .unjudged = "it holds bytes back until a half ends" };

static enum direction outward(const struct proxy *proxy)
{
	return proxy->request->listen ? TO_SERVER : TO_ECHO;
}

static struct result send_bytes(struct proxy *proxy, enum direction direction, uint64_t length,
				enum closing closing)
{
	struct leg leg = { .proxy = proxy, .connection = &proxy->first, .direction = direction };

	open_leg(&leg, proxy->request->content, length, closing);
	return run_legs(&leg, 1);
}

static struct result add_up(struct result there, struct result back)
{
	if (!is_intact(&back))
		return back;
	there.referenced = there.referenced == UNKNOWN || back.referenced == UNKNOWN ?
			   UNKNOWN : there.referenced + back.referenced;
	there.expected += back.expected;
	there.received += back.received;
	there.seconds += back.seconds;
	there.round_trip = MAX(there.round_trip, back.round_trip);
	there.spin = MAX(there.spin, back.spin);
	there.reached = MIN(there.reached, back.reached);
	return there;
}

static struct result send_and_reply(struct proxy *proxy, enum closing server_closing)
{
	uint64_t length = proxy->request->length;
	/* Only a byte or an end shows the server which connection is ours. */
	struct result there = send_bytes(proxy, outward(proxy), length,
					 length ? STAYS_OPEN : MUST_BE_HEARD), back;

	if (!proxy->request->listen && server_closing == CLOSES) {
		shutdown(proxy->first.client, SHUT_WR);
		look_for_more(&proxy->first, TO_ECHO, END_WAIT_MS, &there);
	}
	if (!is_intact(&there) || !proxy->request->listen)
		return there;
	back = send_bytes(proxy, TO_CLIENT, length, length ? server_closing : MUST_BE_HEARD);
	if (server_closing == CLOSES)
		look_for_more(&proxy->first, TO_CLIENT, END_WAIT_MS, &back);
	look_for_more(&proxy->first, TO_SERVER, 0, &there);
	return is_intact(&there) ? add_up(there, back) : there;
}

struct result send_both_ways(struct proxy *proxy)
{
	return send_and_reply(proxy, STAYS_OPEN);
}

struct result send_and_close_server(struct proxy *proxy)
{
	return send_and_reply(proxy, CLOSES);
}

struct result send_and_close_client(struct proxy *proxy)
{
	struct result result = send_bytes(proxy, TO_SERVER, proxy->request->length, CLOSES);

	look_for_more(&proxy->first, TO_SERVER, END_WAIT_MS, &result);
	return result;
}

static struct result blame_half_close(struct result result)
{
	if (result.ending == NEVER_ENDED)
		result.ending = HALF_CLOSE_DROPPED;
	else if (result.ending == WAS_RESET || (result.fault == ENDED_EARLY && !result.ending))
		result.ending = HALF_CLOSE_CLOSED;
	return result;
}

static struct result half_close(struct proxy *proxy, uint64_t length, int delay)
{
	struct result result;

	if (!proxy->request->listen)
		return blame_half_close(send_bytes(proxy, TO_ECHO, ECHOED_SIZE, MUST_BE_HEARD));
	result = send_bytes(proxy, TO_SERVER, length, MUST_BE_HEARD);
	if (is_intact(&result)) {
		sleep(delay);
		result = send_bytes(proxy, TO_CLIENT, REPLY_SIZE, STAYS_OPEN);
	}
	if (is_intact(&result) && !proxy->first.unstuck)
		result = send_bytes(proxy, TO_CLIENT, 0, MUST_BE_HEARD);
	return blame_half_close(result);
}

static bool is_about_half_close(const struct result *result)
{
	return result->ending == HALF_CLOSE_DROPPED || result->ending == HALF_CLOSE_CLOSED;
}

struct result send_both_ways_and_half_close(struct proxy *proxy)
{
	struct result bytes = send_both_ways(proxy), end;

	if (!is_intact(&bytes) || !proxy->request->length)
		return bytes;
	if (proxy->first.unstuck) {
		proxy->first = (struct connection){ .client = connect_client(proxy), .server = -1 };
		if (proxy->first.client < 0)
			fail(errno, "cannot connect again, to try a half-close");
	}
	end = half_close(proxy, proxy->first.server < 0 ? REPLY_SIZE : 0, 0);
	if (!is_intact(&end) && !is_about_half_close(&end))
		return end;
	bytes.ending = end.ending;
	bytes.direction = end.direction;
	return bytes;
}

struct result reply_after_half_close(struct proxy *proxy)
{
	return half_close(proxy, proxy->request->length, 0);
}

struct result reply_late(struct proxy *proxy)
{
	struct result result = half_close(proxy, proxy->request->length, LATE_SECONDS);

	proxy->may_fail = true;
	return is_about_half_close(&result) ? (struct result){ .noteworthy = true } : result;
}

struct result reset_server(struct proxy *proxy)
{
	struct result result = send_both_ways(proxy);

	if (!is_intact(&result))
		return result;
	if (proxy->first.unstuck)
		return held_back;
	proxy->may_fail = true;
	result = send_bytes(proxy, TO_CLIENT, 0, RESETS);
	if (result.ending == WAS_RESET)
		return (struct result){};
	result.noteworthy = true;
	return result;
}

/* This thread ends with the process, which is the trial's own. */
static void *echo(void *proxy)
{
	static const atomic_bool never;
	int fd = accept_stream(proxy, &never);
	static char bytes[SPAN];
	ssize_t got;

	while ((got = read(fd, bytes, sizeof(bytes))) > 0 && !write_all(fd, bytes, got))
		;
	shutdown(fd, SHUT_WR);
	return NULL;
}

struct result send_to_our_echo(struct proxy *proxy)
{
	if (proxy->request->listen)
		start_thread(echo, proxy);
	return send_bytes(proxy, TO_ECHO, proxy->request->length, STAYS_OPEN);
}

/* Connection number N carries the stream of seed N, counted from 1. */
static struct result send_on_each(struct proxy *proxy, struct connection *connections, int first,
				  int count, enum direction direction, uint64_t length)
{
	struct leg legs[CROWD];

	for (int i = 0; i < count; i++) {
		legs[i] = (struct leg){ .proxy = proxy, .connection = &connections[first + i],
					.direction = direction };
		open_leg(&legs[i], seeded_content(first + i + 1), length, STAYS_OPEN);
	}
	return run_legs(legs, count);
}

struct result send_in_a_crowd(struct proxy *proxy)
{
	struct connection connections[CROWD] = {};
	uint64_t length = proxy->request->length;
	struct result result = {};
	int count;

	/* They greet the server one by one, so that it knows whose each connection is. */
	for (count = 0; count < CROWD; count++) {
		connections[count].client = count ? connect_client(proxy) : proxy->first.client;
		connections[count].server = -1;
		if (connections[count].client < 0)
			break;
		result = send_on_each(proxy, connections, count, 1, outward(proxy), GREETING_SIZE);
		if (count && !result.received)
			break;
		if (!is_intact(&result))
			return result;
		if (connections[count].unstuck)
			return held_back;
	}
	/* A greeting that never came may have gone to another's server, which this will show. */
	result = send_on_each(proxy, connections, 0, count, outward(proxy), length);
	if (is_intact(&result) && proxy->request->listen)
		result = send_on_each(proxy, connections, 0, count, TO_CLIENT, length);
	result.noteworthy = count < CROWD;
	result.connection = result.connection ?: 1;
	return result;
}
