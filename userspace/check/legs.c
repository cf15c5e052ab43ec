// SPDX-License-Identifier: GPL-2.0-only
/* Sending one stream one way through a proxy. */
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proxy.h"

static const char *const direction_names[] = {
	[TO_SERVER] = "to the server",
	[TO_CLIENT] = "to the client",
	[TO_ECHO] = "to the echo and back",
};

static int close_half(int fd)
{
	return shutdown(fd, SHUT_WR);
}

/* To connect to no address is to reset the connection, and the socket stays open. */
static int reset(int fd)
{
	return connect(fd, &(struct sockaddr){ .sa_family = AF_UNSPEC }, sizeof(struct sockaddr));
}

static int find_server(struct transfer *transfer)
{
	struct leg *leg = transfer->link;

	leg->connection->server = accept_stream(leg->proxy, &transfer->stopping);
	return leg->connection->server;
}

/* Bytes were lost, or the proxy holds them until a half ends. The end will show which. */
static void unstick(struct transfer *transfer)
{
	struct leg *leg = transfer->link;

	if (transfer->input.done)
		close_half(transfer->input.fd);
	if (leg->direction == TO_CLIENT)
		close_half(leg->connection->client);
	leg->connection->unstuck |= transfer->input.done || leg->direction == TO_CLIENT;
}

static int receiver_of(const struct connection *connection, enum direction direction)
{
	return direction == TO_SERVER ? connection->server : connection->client;
}

enum direction outward(const struct proxy *proxy)
{
	return proxy->request->listen ? TO_SERVER : TO_ECHO;
}

void open_leg(struct leg *leg, struct content content, uint64_t length, enum closing closing)
{
	const struct connection *connection = leg->connection;
	const struct setup *setup = leg->proxy->setup;
	struct transfer *transfer = open_transfer(content, length, setup->pace,
						  setup->manner->with_device);

	transfer->input.fd = leg->direction == TO_CLIENT ? connection->server : connection->client;
	transfer->output.fd = receiver_of(connection, leg->direction);
	transfer->find_output = transfer->output.fd < 0 ? find_server : NULL;
	transfer->end_input = closing == RESETS ? reset : closing == STAYS_OPEN ? NULL : close_half;
	transfer->awaits_end = closing == MUST_BE_HEARD || closing == RESETS;
	transfer->unstick = transfer->awaits_end ? NULL : unstick;
	transfer->blind = !leg->proxy->command.pid;
	transfer->is_reply = leg->proxy->has_relayed;
	transfer->link = leg;
	leg->transfer = transfer;
}

struct result run_legs(struct leg *legs, int count)
{
	struct proxy *proxy = legs->proxy;
	struct transfer *transfers[MAX_LEGS] = {};
	struct result worst = {};

	for (int i = 0; i < count; i++)
		transfers[i] = legs[i].transfer;
	run_transfers(transfers, count, &proxy->setup->manner->limits, &proxy->command);
	for (int i = 0; i < count; i++) {
		struct result result = close_transfer(transfers[i]);

		result.direction = is_intact(&result) ? NULL : direction_names[legs[i].direction];
		result.connection = count > 1 ? i + 1 : 0;
		proxy->has_relayed |= result.received;
		/* Bytes that went to the wrong connection say more than those that are missing. */
		if (is_intact(&worst) ||
		    (worst.other_seed == UNKNOWN && result.other_seed != UNKNOWN))
			worst = result;
	}
	return worst;
}

void look_for_more(const struct connection *connection, enum direction direction, int wait_ms,
		   struct result *result)
{
	struct pollfd receiver = { receiver_of(connection, direction), POLLIN, 0 };
	char bytes[SECTOR];
	ssize_t got;

	if (!is_intact(result) || poll(&receiver, 1, wait_ms) <= 0)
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
