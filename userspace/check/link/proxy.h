/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The TCP link. We are the proxy's client, and with --listen also the server behind it. Without
 * --listen, that server is an echo server that the user provides.
 */
#ifndef CHECK_PROXY_H
#define CHECK_PROXY_H

#include "link.h"

/* The most connections that the server keeps while it waits for their first byte. */
#define MAX_IDLE	256
#define MAX_FLOWS	8

/* One connection through the proxy. */
struct connection {
	int client, server;	/* our two ends; @server is -1 until bytes have reached it */
	bool was_forced;	/* we had to half-close it early, to flush out its last bytes */
};

struct proxy {
	const struct check_request *request;
	const struct setup *setup;
	const struct addrinfo *address;	/* from --connect */
	struct command command;		/* its pid is 0 if we did not start the proxy */
	struct connection first;	/* the only one, in most exchanges */
	bool has_relayed;		/* at least one byte has passed through the proxy */
	bool may_exit;		/* we gave a proxy for a single connection cause to exit */
	struct line greeting;	/* the server sends this on each connection, as it accepts it */
	/* The listener comes first, and then the connections on which nothing has arrived yet. */
	struct pollfd waiting[MAX_IDLE + 1];
	int waiting_count;
};

/* The result of an exchange that cannot continue after @was_forced. */
#define HELD_BACK	((struct result){ .skip_reason = "it holds bytes back until a half ends" })

/* proxy.c */
/* Returns a new connection to the proxy, or -1 with errno set. */
int connect_client(const struct proxy *proxy);
/* Polls the server once. Accepts a new connection, and returns one that has bytes, or else -1. */
int poll_server(struct proxy *proxy, int wait_ms);
/* Repeats poll_server() until a connection has bytes. Returns -1 once @stopping is set. */
int accept_stream(struct proxy *proxy, const atomic_bool *stopping);
/* Closes both ends of the first connection, and waits briefly for the proxy to see that. */
void close_first(struct proxy *proxy);

/* flows.c. A flow is one transfer, in one direction along a connection. */
enum direction { TO_SERVER, TO_CLIENT, TO_ECHO };

/* What the sender does after its last byte. */
enum closing {
	STAYS_OPEN,
	CLOSES,		/* it closes its half, and the receiver may or may not see that */
	EXPECTS_EOF,	/* it closes its half, and the receiver must get an end of file */
	RESETS,
};

struct flow {
	struct proxy *proxy;
	struct connection *connection;
	enum direction direction;
	struct transfer *transfer;
};

/* This is shutdown(), but it accepts a connection that has been reset already. */
void shut_down(int socket, int how);
/* Returns TO_SERVER, or TO_ECHO if there is no --listen. */
enum direction direction_from_client(const struct proxy *proxy);
/* Makes @flow->transfer. The caller has set the other members. */
void open_flow(struct flow *flow, struct content content, uint64_t length, enum closing closing);
/* Runs the flows concurrently. Returns the result of the first that failed, or else of the last. */
struct result run_flows(struct flow *flows, int count);
/* Records a fault in @result if more bytes reach the receiver of @direction within @wait_ms. */
void check_for_excess(const struct connection *connection, enum direction direction, int wait_ms,
		      struct result *result);

#endif
