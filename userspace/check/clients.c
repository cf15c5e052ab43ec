// SPDX-License-Identifier: GPL-2.0-only
/*
 * Exchanges with more than one client. A proxy may turn a client away, or keep it waiting until
 * another has left. It may not accept a client's bytes and then discard them.
 */
#include <errno.h>
#include <sys/socket.h>

#include "lib/cli.h"
#include "proxy.h"

#define CLIENTS		MAX_LEGS
/* Each client first sends this much, so that the server knows whose each connection is. */
#define HELLO_SIZE	(2 * SECTOR)

/* Connection number N, counted from 1, carries the stream of seed N. */
static void open_numbered_leg(struct leg *leg, struct proxy *proxy, struct connection *connections,
			      int index, enum direction direction, uint64_t length)
{
	*leg = (struct leg){ .proxy = proxy, .connection = &connections[index],
			     .direction = direction };
	open_leg(leg, seeded_content(index + 1), length, STAYS_OPEN);
}

static struct result send_on_each(struct proxy *proxy, struct connection *connections, int first,
				  int count, enum direction direction, uint64_t length)
{
	struct leg legs[CLIENTS];

	for (int i = 0; i < count; i++)
		open_numbered_leg(&legs[i], proxy, connections, first + i, direction, length);
	return run_legs(legs, count);
}

static struct result send_streams(struct proxy *proxy, struct connection *connections, int first,
				  int count)
{
	uint64_t length = proxy->request->length;
	struct result result;

	result = send_on_each(proxy, connections, first, count, outward(proxy), length);
	if (is_intact(&result) && proxy->request->listen)
		result = send_on_each(proxy, connections, first, count, TO_CLIENT, length);
	result.connection = result.connection ?: first + 1;
	return result;
}

/*
 * Sends the hello of a later client, of which @already_sent bytes have gone before. That client
 * never ends its half, so if its connection ends, the proxy chose to end it.
 */
static struct result send_later_hello(struct proxy *proxy, struct connection *connections,
				      int index, uint64_t already_sent)
{
	struct result result;
	struct leg leg;

	open_numbered_leg(&leg, proxy, connections, index, outward(proxy), HELLO_SIZE);
	leg.transfer->unstick = NULL;
	leg.transfer->input.moved = already_sent;
	result = run_legs(&leg, 1);
	result.connection = index + 1;
	return result;
}

/* Returns POLLRDHUP if the peer has closed @socket, with POLLHUP if it has reset it. */
static int poll_for_end(int socket)
{
	struct pollfd file = { socket, POLLRDHUP, 0 };

	if (poll(&file, 1, 0) < 0)
		fail(errno, "cannot poll a connection");
	return file.revents & (POLLRDHUP | POLLHUP);
}

static void shut_down(int socket)
{
	if (socket >= 0 && shutdown(socket, SHUT_RDWR) && errno != ENOTCONN)
		fail(errno, "cannot end a connection");
}

static void disconnect(const struct connection *connection)
{
	shut_down(connection->client);
	shut_down(connection->server);
}

/*
 * The hello of client @index has not arrived, although its connection is still open. Once the
 * others have left, the proxy must deliver it. The one excuse is a reset, which tells the client.
 */
static struct result serve_waiting_client(struct proxy *proxy, struct connection *connections,
					  int index)
{
	struct result result;

	for (int i = 0; i < index; i++)
		disconnect(&connections[i]);
	proxy->provoked = true;
	result = send_later_hello(proxy, connections, index, HELLO_SIZE);
	if (is_intact(&result))
		result = send_streams(proxy, connections, index, 1);
	else if (!result.received && poll_for_end(connections[index].client) & POLLHUP)
		result = (struct result){};
	else if (!result.received)
		result.ending = NEVER_DELIVERED;
	disconnect(&connections[index]);
	return result;
}

struct result send_in_a_crowd(struct proxy *proxy)
{
	struct connection connections[CLIENTS] = { proxy->first };
	struct result result;
	int served;

	result = send_on_each(proxy, connections, 0, 1, outward(proxy), HELLO_SIZE);
	if (!is_intact(&result))
		return result;
	if (connections[0].unstuck)
		return HELD_BACK;
	for (served = 1; served < CLIENTS; served++) {
		connections[served].client = connect_client(proxy);
		connections[served].server = -1;
		if (connections[served].client < 0)
			break;
		result = send_later_hello(proxy, connections, served, 0);
		if (!result.received)
			break;
		if (!is_intact(&result))
			return result;
	}

	/* A missing hello may have gone to another client's server, which this will show. */
	result = send_streams(proxy, connections, 0, served);
	if (is_intact(&result) && served < CLIENTS && connections[served].client >= 0 &&
	    !poll_for_end(connections[served].client))
		result = serve_waiting_client(proxy, connections, served);
	result.noteworthy = served < CLIENTS;
	return result;
}
