// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the client and the server do on a connection. Only those exchanges that ask about a
 * half-close need one, since many proxies close both halves when one ends.
 */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "lib/io.h"
#include "lib/thread.h"
#include "proxy.h"

#define REQUEST_SIZE	1000
/* A reply takes a proxy several reads. */
#define REPLY_SIZE	(REQUEST_SIZE + 3 * PERIOD)
/* An echo may answer before the proxy has seen the half-close, unless much is on its way. */
#define ECHOED_SIZE	(2 << 20)
#define LATE_SECONDS	3
/* An end of file follows the last byte at once, so we wait no longer for bytes in its place. */
#define END_WAIT_MS	50
#define GREETING_SIZE	100
/* The client waits this long for the greeting. Time in which the proxy runs counts a tenth. */
#define GREETING_MS	4000
#define LOOK_MS		10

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

/* If all of the @reply has arrived, the server ends its half too, and the client must see that. */
static struct result end_reply(struct proxy *proxy, struct result reply)
{
	if (is_intact(&reply) && !proxy->first.unstuck)
		return blame_half_close(send_bytes(proxy, TO_CLIENT, 0, MUST_BE_HEARD));
	return blame_half_close(reply);
}

static struct result half_close(struct proxy *proxy, uint64_t length)
{
	struct result result;

	if (!proxy->request->listen)
		return blame_half_close(send_bytes(proxy, TO_ECHO, ECHOED_SIZE, MUST_BE_HEARD));
	result = send_bytes(proxy, TO_SERVER, length, MUST_BE_HEARD);
	if (!is_intact(&result))
		return blame_half_close(result);
	return end_reply(proxy, send_bytes(proxy, TO_CLIENT, REPLY_SIZE, STAYS_OPEN));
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
	end = half_close(proxy, proxy->first.server < 0 ? REQUEST_SIZE : 0);
	if (!is_intact(&end) && !is_about_half_close(&end))
		return end;
	bytes.ending = end.ending;
	bytes.direction = end.direction;
	return bytes;
}

struct result reply_after_half_close(struct proxy *proxy)
{
	return half_close(proxy, proxy->request->length);
}

/*
 * To close the connection before the reply, or to reset it, is a policy that the client can see.
 * Part of the reply and then a clean end is data loss. So is a reply that vanishes while the
 * connection stays open.
 */
struct result reply_late(struct proxy *proxy)
{
	struct result result = send_bytes(proxy, TO_SERVER, proxy->request->length, MUST_BE_HEARD);

	if (!is_intact(&result))
		return blame_half_close(result);
	proxy->provoked = true;
	sleep(LATE_SECONDS);
	result = send_bytes(proxy, TO_CLIENT, REPLY_SIZE, STAYS_OPEN);
	if (result.fault != ENDED_EARLY || result.ending)
		return end_reply(proxy, result);
	if (!proxy->first.unstuck && (!result.received || result.was_reset))
		return (struct result){ .noteworthy = true };
	return result;
}

/*
 * A new client resets its connection, and the server still replies, which gives the proxy SIGPIPE.
 * Only the proxy's survival is judged, so these results are of no interest.
 */
static void reset_new_client(struct proxy *proxy)
{
	struct result request;
	int error;

	hang_up(proxy);
	proxy->first.client = connect_client(proxy);
	if (proxy->first.client < 0)
		return;
	request = send_bytes(proxy, TO_SERVER, REQUEST_SIZE, STAYS_OPEN);
	if (!is_intact(&request))
		return;
	send_bytes(proxy, TO_SERVER, 0, RESETS);
	error = write_all(proxy->first.server, proxy->request->content.pattern.bytes, REQUEST_SIZE);
	if (error && error != EPIPE && error != ECONNRESET)
		fail(error, "cannot send the stream");
}

struct result reset_server(struct proxy *proxy)
{
	struct result result = send_both_ways(proxy);

	if (!is_intact(&result))
		return result;
	if (proxy->first.unstuck)
		return HELD_BACK;
	proxy->provoked = true;
	result = send_bytes(proxy, TO_CLIENT, 0, RESETS);
	if (result.ending == WAS_RESET)
		result = (struct result){};
	else
		result.noteworthy = true;
	if (is_intact(&result) && proxy->request->proxy_serves_again)
		reset_new_client(proxy);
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

/* Returns whether the greeting, or the end of the connection, has reached the silent client. */
static bool await_greeting(struct proxy *proxy)
{
	struct pollfd client = { proxy->first.client, POLLRDHUP, 0 };
	int unread;

	for (int waited = 0; waited < GREETING_MS; waited += read_usage().running ? 1 : LOOK_MS) {
		/* Any bytes at the server are the proxy's own, and will fail the request. */
		if (proxy->first.server < 0)
			proxy->first.server = poll_server(proxy, 0);
		if (poll(&client, 1, LOOK_MS) < 0 || ioctl(client.fd, FIONREAD, &unread))
			fail(errno, "cannot wait for the greeting");
		if (unread >= GREETING_SIZE || client.revents)
			return true;
	}
	return false;
}

/*
 * The greeting is the start of the server's stream, and the rest follows the client's request. So a
 * greeting that is only delayed is noted, and one that is discarded shows as lost bytes.
 */
struct result greet_client(struct proxy *proxy)
{
	struct leg reply = { .proxy = proxy, .connection = &proxy->first, .direction = TO_CLIENT };
	const struct check_request *request = proxy->request;
	struct result result;
	bool came_first;

	proxy->greeting = (struct line){ request->content.pattern.bytes, GREETING_SIZE };
	came_first = await_greeting(proxy);
	result = send_bytes(proxy, TO_SERVER, request->length, STAYS_OPEN);
	if (!is_intact(&result))
		return result;
	if (proxy->first.unstuck)
		return HELD_BACK;
	open_leg(&reply, request->content, request->length, STAYS_OPEN);
	reply.transfer->input.moved = GREETING_SIZE;
	result = run_legs(&reply, 1);
	result.noteworthy = !came_first;
	return result;
}
