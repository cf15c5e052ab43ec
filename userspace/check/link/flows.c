// SPDX-License-Identifier: GPL-2.0-only
/* Sending one stream in one direction through a proxy. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/cli.h"
#include "proxy.h"

static const char *const direction_names[] = {
	[TO_SERVER] = "to the server",
	[TO_CLIENT] = "to the client",
	[TO_ECHO] = "to the echo and back",
};

void shut_down(int socket, int how)
{
	if (shutdown(socket, how) && errno != ENOTCONN)
		fail(errno, "cannot shut down a connection");
}

static void close_half(int fd)
{
	shut_down(fd, SHUT_WR);
}

/* Connecting to AF_UNSPEC resets the connection, and leaves the descriptor open. */
static void reset_connection(int fd)
{
	const struct sockaddr nowhere = { .sa_family = AF_UNSPEC };

	if (connect(fd, &nowhere, sizeof(nowhere)))
		fail(errno, "cannot reset a connection");
}

static int find_server(struct transfer *transfer)
{
	struct flow *flow = transfer->link;

	flow->connection->server = accept_stream(flow->proxy, &transfer->stopping);
	return flow->connection->server;
}

/*
 * The flow has stalled. Either bytes were lost, or the proxy holds them until it sees an end of
 * file. A half-close shows which.
 */
static void force_flush(struct transfer *transfer)
{
	struct flow *flow = transfer->link;

	if (transfer->input.done) {
		if (transfer->input.fd >= 0)
			close_half(transfer->input.fd);
		flow->connection->was_forced = true;
	}
	if (flow->direction == TO_CLIENT) {
		close_half(flow->connection->client);
		flow->connection->was_forced = true;
	}
}

static int sender_of(const struct connection *connection, enum direction direction)
{
	return direction == TO_CLIENT ? connection->server : connection->client;
}

static int receiver_of(const struct connection *connection, enum direction direction)
{
	return direction == TO_SERVER ? connection->server : connection->client;
}

enum direction direction_from_client(const struct proxy *proxy)
{
	return proxy->request->listen ? TO_SERVER : TO_ECHO;
}

void open_flow(struct flow *flow, struct content content, uint64_t length, enum closing closing)
{
	const struct connection *connection = flow->connection;
	const struct setup *setup = flow->proxy->setup;
	struct transfer *transfer = open_transfer(content, length, setup->pace,
						  setup->policy->with_device);

	transfer->input.fd = sender_of(connection, flow->direction);
	transfer->output.fd = receiver_of(connection, flow->direction);
	if (transfer->output.fd < 0)
		transfer->find_output = find_server;
	if (closing == RESETS)
		transfer->end_input = reset_connection;
	else if (closing != STAYS_OPEN)
		transfer->end_input = close_half;
	transfer->awaits_end = closing == EXPECTS_EOF || closing == RESETS;
	if (!transfer->awaits_end)
		transfer->force_flush = force_flush;
	transfer->external_relay = !flow->proxy->command.pid;
	transfer->is_reply = flow->proxy->has_relayed;
	transfer->link = flow;
	flow->transfer = transfer;
}

struct result run_flows(struct flow *flows, int count)
{
	struct proxy *proxy = flows->proxy;
	struct transfer *transfers[MAX_FLOWS] = {};
	struct result worst = {};

	for (int i = 0; i < count; i++)
		transfers[i] = flows[i].transfer;
	run_transfers(transfers, count, &proxy->setup->policy->limits, &proxy->command);
	for (int i = 0; i < count; i++) {
		struct result result = close_transfer(transfers[i]);

		result.direction = is_intact(&result) ? NULL : direction_names[flows[i].direction];
		result.connection = count > 1 ? i + 1 : 0;
		if (result.received)
			proxy->has_relayed = true;
		/* Bytes that went to the wrong connection say more than those that are missing. */
		if (is_intact(&worst) ||
		    (worst.other_seed == UNKNOWN && result.other_seed != UNKNOWN))
			worst = result;
	}
	return worst;
}

void check_for_excess(const struct connection *connection, enum direction direction, int wait_ms,
		      struct result *result)
{
	struct pollfd receiver = { receiver_of(connection, direction), POLLIN, 0 };
	char bytes[SECTOR];
	ssize_t got;

	if (!is_intact(result))
		return;
	if (poll(&receiver, 1, wait_ms) < 0 && errno != EINTR)
		fail(errno, "cannot poll a connection");
	if (!receiver.revents)
		return;
	got = recv(receiver.fd, bytes, sizeof(bytes), MSG_DONTWAIT);
	if (got > 0) {
		result->fault = RAN_ON;
		result->offset = result->expected;
		result->size = UNKNOWN;
		result->received += got;
	} else if (got < 0 && errno == ECONNRESET && wait_ms) {
		result->ending = WAS_RESET;
	}
	result->direction = is_intact(result) ? NULL : direction_names[direction];
}
