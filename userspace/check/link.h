/* SPDX-License-Identifier: GPL-2.0-only */
/* A link joins us to the relay: by its standard input and output, or by TCP. */
#ifndef LINK_H
#define LINK_H

#include "request.h"
#include "transfer.h"

enum end { PIPE, WIDE_PIPE, NARROW_PIPE, NON_BLOCKING_PIPE, TIMED_SOCKET, TCP_SOCKET,
	   REGULAR_FILE, FAILING_FILE, FAILING_DEVICE };

struct proxy;

/* How the relay is treated, whatever the stream. */
struct manner {
	struct limits limits;
	bool with_device;
	bool quiet;		/* its messages are discarded, and we do not stop when it does */
	int socket_buffer;	/* for receiving, or 0 for the kernel's choice */
};

/* Everything about one run but its stream. */
struct setup {
	const struct manner *manner;
	struct pace pace;
	enum end input, output;				/* on pipes */
	struct result (*exchange)(struct proxy *proxy);	/* on TCP */
	bool tries_new_client;	/* after the exchange, to find out @serves_again */
};

/* A failing output file takes this many bytes. */
#define FILE_ROOM	100003

/* pipes.c */
struct result run_on_pipes(const struct check_request *request, const struct setup *setup);
/* Returns -1, with errno set, if the device is unavailable. */
int open_failing_device(struct line pattern, uint64_t length);

/* proxy.c */
struct result run_on_tcp(const struct check_request *request, const struct setup *setup);

/* exchanges.c: what the client and the server say to each other. */
struct result send_both_ways(struct proxy *proxy);
struct result send_both_ways_and_half_close(struct proxy *proxy);
struct result send_and_close_server(struct proxy *proxy);
struct result send_and_close_client(struct proxy *proxy);
struct result reply_after_half_close(struct proxy *proxy);
struct result reply_late(struct proxy *proxy);
struct result reset_server(struct proxy *proxy);
struct result send_to_our_echo(struct proxy *proxy);
struct result greet_client(struct proxy *proxy);

/* clients.c */
struct result send_in_a_crowd(struct proxy *proxy);

#endif
