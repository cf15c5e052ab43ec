// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the client and the server do on a connection. Only the exchanges that test a half-close
 * depend on one, since many proxies close both directions when either ends.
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
/* This is large enough that a proxy needs several reads for it. */
#define REPLY_SIZE	(REQUEST_SIZE + 3 * PERIOD)
/* An echo may answer before the proxy has seen the half-close, unless much is on its way. */
#define ECHOED_SIZE	(2 << 20)
#define LATE_SECONDS	3
/* How long to wait for excess bytes. An end of file would follow the last byte at once. */
#define END_WAIT_MS	50
#define GREETING_SIZE	100
/* How long the client waits for a greeting. Time in which the proxy is runnable counts a tenth. */
#define GREETING_MS	4000
#define POLL_MS		10

static struct result send_bytes(struct proxy *proxy, enum direction direction, uint64_t length,
				enum closing closing)
{
	struct flow flow = { .proxy = proxy, .connection = &proxy->first, .direction = direction };

	open_flow(&flow, proxy->request->content, length, closing);
	return run_flows(&flow, 1);
}

/* Returns one result for both directions. @there is intact. */
static struct result combine_results(struct result there, struct result back)
{
	if (!is_intact(&back))
		return back;
	if (there.referenced == UNKNOWN || back.referenced == UNKNOWN)
		there.referenced = UNKNOWN;
	else
		there.referenced += back.referenced;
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
	struct result there, back;

	/* An empty stream needs an end of file, to show the server which connection is ours. */
	there = send_bytes(proxy, direction_from_client(proxy), length,
			   length ? STAYS_OPEN : EXPECTS_EOF);
	if (!proxy->request->listen && server_closing == CLOSES) {
		shut_down(proxy->first.client, SHUT_WR);
		check_for_excess(&proxy->first, TO_ECHO, END_WAIT_MS, &there);
	}
	if (!is_intact(&there) || !proxy->request->listen)
		return there;
	back = send_bytes(proxy, TO_CLIENT, length, length ? server_closing : EXPECTS_EOF);
	if (server_closing == CLOSES)
		check_for_excess(&proxy->first, TO_CLIENT, END_WAIT_MS, &back);
	check_for_excess(&proxy->first, TO_SERVER, 0, &there);
	return is_intact(&there) ? combine_results(there, back) : there;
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

	check_for_excess(&proxy->first, TO_SERVER, END_WAIT_MS, &result);
	return result;
}

/* Renames the ways in which a flow can end wrongly, for a flow that follows a half-close. */
static struct result attribute_to_half_close(struct result result)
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
	if (is_intact(&reply) && !proxy->first.was_forced)
		reply = send_bytes(proxy, TO_CLIENT, 0, EXPECTS_EOF);
	return attribute_to_half_close(reply);
}

/* The client sends @length bytes and half-closes. The server's reply must still arrive. */
static struct result half_close(struct proxy *proxy, uint64_t length)
{
	struct result result;

	if (!proxy->request->listen) {
		result = send_bytes(proxy, TO_ECHO, ECHOED_SIZE, EXPECTS_EOF);
		return attribute_to_half_close(result);
	}
	result = send_bytes(proxy, TO_SERVER, length, EXPECTS_EOF);
	if (!is_intact(&result))
		return attribute_to_half_close(result);
	return end_reply(proxy, send_bytes(proxy, TO_CLIENT, REPLY_SIZE, STAYS_OPEN));
}

struct result send_both_ways_and_half_close(struct proxy *proxy)
{
	struct result bytes = send_both_ways(proxy), end;

	if (!is_intact(&bytes) || !proxy->request->length)
		return bytes;
	if (proxy->first.was_forced) {
		proxy->first = (struct connection){ .client = connect_client(proxy), .server = -1 };
		if (proxy->first.client < 0)
			fail(errno, "cannot make a second connection to test the half-close");
	}
	end = half_close(proxy, proxy->first.server < 0 ? REQUEST_SIZE : 0);
	if (!is_intact(&end) && !failed_at_half_close(&end))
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
	struct result result = send_bytes(proxy, TO_SERVER, proxy->request->length, EXPECTS_EOF);

	if (!is_intact(&result))
		return attribute_to_half_close(result);
	proxy->may_exit = true;
	sleep(LATE_SECONDS);
	result = send_bytes(proxy, TO_CLIENT, REPLY_SIZE, STAYS_OPEN);
	if (result.fault != ENDED_EARLY || result.ending)
		return end_reply(proxy, result);
	if (!proxy->first.was_forced && (!result.received || result.was_reset))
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

	close_first(proxy);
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
	if (proxy->first.was_forced)
		return HELD_BACK;
	proxy->may_exit = true;
	result = send_bytes(proxy, TO_CLIENT, 0, RESETS);
	if (result.ending == WAS_RESET)
		result = (struct result){};
	else
		result.noteworthy = true;
	if (is_intact(&result) && proxy->request->proxy_serves_again)
		reset_new_client(proxy);
	return result;
}

/*
 * The echo server. Its thread ends with the process, which is the trial's own. It stops at any
 * error, which the client then reports as missing bytes.
 */
static void *echo(void *proxy)
{
	static const atomic_bool never;
	int fd = accept_stream(proxy, &never);
	static char bytes[MAX_BLOCK];

	for (;;) {
		ssize_t got = read(fd, bytes, sizeof(bytes));

		if (got <= 0)
			break;
		if (write_all(fd, bytes, got))
			break;
	}
	shut_down(fd, SHUT_WR);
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
	int waited_ms = 0, unread;

	while (waited_ms < GREETING_MS) {
		/* Any bytes at the server are the proxy's own, and will fail the request. */
		if (proxy->first.server < 0)
			proxy->first.server = poll_server(proxy, 0);
		if (poll(&client, 1, POLL_MS) < 0)
			fail(errno, "cannot wait for the greeting");
		if (ioctl(client.fd, FIONREAD, &unread))
			fail(errno, "cannot count the bytes of the greeting");
		if (unread >= GREETING_SIZE || client.revents)
			return true;
		waited_ms += read_usage().running ? POLL_MS / 10 : POLL_MS;
	}
	return false;
}

/*
 * The greeting is the start of the server's stream, and the rest follows the client's request. So a
 * greeting that is only delayed is noted, and one that is discarded shows as lost bytes.
 */
struct result greet_client(struct proxy *proxy)
{
	struct flow reply = { .proxy = proxy, .connection = &proxy->first, .direction = TO_CLIENT };
	const struct check_request *request = proxy->request;
	struct result result;
	bool came_first;

	proxy->greeting = (struct line){ request->content.pattern.bytes, GREETING_SIZE };
	came_first = await_greeting(proxy);
	result = send_bytes(proxy, TO_SERVER, request->length, STAYS_OPEN);
	if (!is_intact(&result))
		return result;
	if (proxy->first.was_forced)
		return HELD_BACK;
	open_flow(&reply, request->content, request->length, STAYS_OPEN);
	reply.transfer->input.moved = GREETING_SIZE;
	result = run_flows(&reply, 1);
	result.noteworthy = !came_first;
	return result;
}
