/* SPDX-License-Identifier: GPL-2.0-only */
/* The TCP link. Without --listen, the server behind the proxy is somebody else's echo. */
#ifndef PROXY_H
#define PROXY_H

#include "link.h"

#define MAX_IDLE	256
#define MAX_LEGS	8

/* One connection through the proxy. */
struct connection {
	int client, server;	/* our two ends; the second is -1 until bytes have reached it */
	bool unstuck;		/* we had to end a half early, to get its last bytes out */
};

struct proxy {
	const struct check_request *request;
	const struct setup *setup;
	const struct addrinfo *address;
	struct command command;
	struct connection first;
	bool has_relayed;
	bool provoked;		/* we gave a proxy for a single connection cause to exit */
	struct line greeting;	/* the server sends this on each connection, as it accepts it */
	/* The listener comes first, and then the connections on which nothing has come yet. */
	struct pollfd waiting[MAX_IDLE + 1];
	int waiting_count;
};

#define HELD_BACK	((struct result){ .unjudged = "it holds bytes back until a half ends" })

/* proxy.c: the first three return a socket, or -1. */
int connect_client(const struct proxy *proxy);
/* Accepts new connections, and returns one on which bytes have come. It waits only once. */
int poll_server(struct proxy *proxy, int wait_ms);
int accept_stream(struct proxy *proxy, const atomic_bool *stopping);
/* Closes both ends of the first connection, and waits briefly for the proxy to see that. */
void hang_up(struct proxy *proxy);

/* legs.c. A leg is one transfer, one way along a connection. */
enum direction { TO_SERVER, TO_CLIENT, TO_ECHO };

/* What the sender does after its last byte. */
enum closing {
	STAYS_OPEN,
	CLOSES,		/* whether the receiver hears of that is not judged */
	MUST_BE_HEARD,	/* it closes its half, and the receiver must get an end of file */
	RESETS,
};

struct leg {
	struct proxy *proxy;
	struct connection *connection;
	enum direction direction;
	struct transfer *transfer;
};

/* Returns the direction of the bytes that the client sends. */
enum direction outward(const struct proxy *proxy);
void open_leg(struct leg *leg, struct content content, uint64_t length, enum closing closing);
/* Runs them at once. Returns the result of the first that went wrong, or else of the last. */
struct result run_legs(struct leg *legs, int count);
/* Adds to @result any bytes that reach the receiver of @direction after the stream's end. */
void look_for_more(const struct connection *connection, enum direction direction, int wait_ms,
		   struct result *result);

#endif
