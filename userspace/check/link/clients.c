// SPDX-License-Identifier: GPL-2.0-only
/*
 * Exchanges with more than one client. A proxy may turn a client away, or keep it waiting until
 * another has left. It may not accept a client's bytes and then discard them.
 */
#include <errno.h>
#include <sys/socket.h>

#include "lib/cli.h"
#include "proxy.h"

#define CLIENTS		MAX_FLOWS
/* Each client first sends a hello of this size, by which the server identifies its connection. */
#define HELLO_SIZE	(2 * SECTOR)

/* Connection number N, counted from 1, carries the stream of seed N. */
static void open_client_flow(struct flow *flow, struct proxy *proxy,
			     struct connection *connections, int index, enum direction direction,
			     uint64_t length)
{
	*flow = (struct flow){ .proxy = proxy, .connection = &connections[index],
			       .direction = direction };
	open_flow(flow, seeded_content(index + 1), length, STAYS_OPEN);
}

static struct result send_on_each(struct proxy *proxy, struct connection *connections, int first,
				  int count, enum direction direction, uint64_t length)
{
	struct flow flows[CLIENTS];

	for (int i = 0; i < count; i++)
		open_client_flow(&flows[i], proxy, connections, first + i, direction, length);
	return run_flows(flows, count);
}

/* Sends a full stream each way on @count connections, starting at index @first. */
static struct result send_streams(struct proxy *proxy, struct connection *connections, int first,
				  int count)
{
	uint64_t length = proxy->request->length;
	struct result result;

	result = send_on_each(proxy, connections, first, count, direction_from_client(proxy),
			      length);
	if (is_intact(&result) && proxy->request->listen)
		result = send_on_each(proxy, connections, first, count, TO_CLIENT, length);
	if (!result.connection)
		result.connection = first + 1;
	return result;
}

/*
 * Sends the hello of a later client, of which @already_sent bytes were sent before. That client
 * never half-closes, so if its connection ends, the proxy chose to end it.
 */
static struct result send_later_hello(struct proxy *proxy, struct connection *connections,
				      int index, uint64_t already_sent)
{
	struct result result;
	struct flow flow;

	open_client_flow(&flow, proxy, connections, index, direction_from_client(proxy),
			 HELLO_SIZE);
	flow.transfer->force_flush = NULL;
	flow.transfer->input.moved = already_sent;
	result = run_flows(&flow, 1);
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

static void disconnect(const struct connection *connection)
{
	shut_down(connection->client, SHUT_RDWR);
	if (connection->server >= 0)
		shut_down(connection->server, SHUT_RDWR);
}

/*
 * The hello of client @index has not arrived, although its connection is still open. Once the
 * others have left, the proxy must deliver it. It may instead tell the client by a reset.
 */
static struct result serve_waiting_client(struct proxy *proxy, struct connection *connections,
					  int index)
{
	struct result result;

	for (int i = 0; i < index; i++)
		disconnect(&connections[i]);
	proxy->may_exit = true;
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

struct result send_from_many_clients(struct proxy *proxy)
{
	struct connection connections[CLIENTS] = { proxy->first };
	struct result result;
	int served;

	result = send_on_each(proxy, connections, 0, 1, direction_from_client(proxy), HELLO_SIZE);
	if (!is_intact(&result))
		return result;
	if (connections[0].was_forced)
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
