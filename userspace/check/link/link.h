/* SPDX-License-Identifier: GPL-2.0-only */
/* A link connects us to the relay: by its standard input and output, or by TCP. */
#ifndef CHECK_LINK_H
#define CHECK_LINK_H

#include "check/request.h"
#include "check/transfer/transfer.h"

/* What a command gets as its standard input or output. */
enum endpoint {
	PIPE,
	LARGE_PIPE,		/* an input of PIPE_SLOTS pages */
	SMALL_PIPE,		/* an output of one page */
	NON_BLOCKING_PIPE,
	TIMED_SOCKET,		/* an input with a receive timeout, so that a stop gives EINTR */
	TCP_SOCKET,		/* an output */
	REGULAR_FILE,		/* an output */
	FAILING_FILE,		/* an input that ends in EIO, or an output that ends in EFBIG */
	FAILING_DEVICE,		/* /dev/yes that ends in EIO, or /dev/full */
};

struct proxy;

/* The settings that all runs of one kind share, whatever their stream. */
struct run_policy {
	struct limits limits;
	bool with_device;	/* the driver's sink checks the stream, if it is available */
	bool quiet;		/* the relay's messages are discarded, and we do not stop with it */
	int socket_buffer;	/* SO_RCVBUF, or 0 for the kernel's default */
};

/* Everything about one run except its stream. */
struct setup {
	const struct run_policy *policy;
	struct pace pace;
	enum endpoint input, output;			/* for a command on pipes */
	struct result (*exchange)(struct proxy *proxy);	/* for a proxy */
	bool tries_new_client;	/* connect again after the exchange, to set @serves_again */
};

/* An output of the kind FAILING_FILE takes this many bytes. */
#define FULL_DISK_SIZE	100003

/* pipes.c */
struct result run_on_pipes(const struct check_request *request, const struct setup *setup);
/* Opens /dev/yes to give @length bytes and then EIO. Returns -1, with errno set, if it cannot. */
int open_failing_device(struct line pattern, uint64_t length);

/* proxy.c */
struct result run_on_tcp(const struct check_request *request, const struct setup *setup);

/* exchanges.c: an exchange is the script that the client and the server follow in one run. */
/* The client sends the stream, and then the server does. Neither closes. */
struct result send_both_ways(struct proxy *proxy);
/* The same, and then a half-close, after which a reply must still arrive. */
struct result send_both_ways_and_half_close(struct proxy *proxy);
/* The same as send_both_ways(), but the server closes its half after its last byte. */
struct result send_and_close_server(struct proxy *proxy);
/* The client sends the stream, and closes its half. The server sends nothing. */
struct result send_and_close_client(struct proxy *proxy);
/* These are the trials half-close, late reply, reset, duplex and greeting. */
struct result reply_after_half_close(struct proxy *proxy);
struct result reply_late(struct proxy *proxy);
struct result reset_server(struct proxy *proxy);
struct result send_to_our_echo(struct proxy *proxy);
struct result greet_client(struct proxy *proxy);

/* clients.c: the trial crowd. */
struct result send_from_many_clients(struct proxy *proxy);

#endif
