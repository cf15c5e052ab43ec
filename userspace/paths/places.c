// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <linux/tls.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "faults.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "places.h"

#define FIFO_PATH	"/tmp/fifo"

bool is_older_than(int major, int minor)
{
	struct utsname names;
	char version[32];

	uname(&names);
	snprintf(version, sizeof(version), "%d.%d", major, minor);
	return strverscmp(names.release, version) < 0;
}

static void open_fifo(int ends[2])
{
	must(mkfifo(FIFO_PATH, 0600), "mkfifo");
	ends[0] = open(FIFO_PATH, O_RDONLY | O_NONBLOCK);
	ends[1] = open(FIFO_PATH, O_WRONLY);
	unlink(FIFO_PATH);
	must(ends[0] | ends[1], "open");
	fcntl(ends[0], F_SETFL, 0);
}

/* A socket stays in the network namespace in which it was made. */
static int make_far_socket(void)
{
	int near = open("/proc/self/ns/net", O_RDONLY), far;

	if (!getenv("FAR_NETWORK"))
		end_without("veth, or network namespaces");
	must(setns(open(getenv("FAR_NETWORK"), O_RDONLY), CLONE_NEWNET), "setns");
	far = socket(AF_INET, SOCK_STREAM, 0);
	must(setns(near, CLONE_NEWNET), "setns");
	return far;
}

static void open_tcp(int ends[2], bool far)
{
	int listener = must(far ? make_far_socket() : socket(AF_INET, SOCK_STREAM, 0), "socket");
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof(address);

	inet_pton(AF_INET, far ? getenv("FAR_ADDRESS") : "127.0.0.1", &address.sin_addr);
	ends[1] = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	setsockopt(ends[1], IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	/* With small segments and a small window, a send often ends inside a buffer. */
	if (!chain->plain && nrand48(chain->seed) % 3) {
		setsockopt(ends[1], IPPROTO_TCP, TCP_MAXSEG, &(int){ 1009 }, sizeof(int));
		setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &(int){ STEP }, sizeof(int));
	}
	must(bind(listener, (void *)&address, size) ?: listen(listener, 1), "bind or listen");
	getsockname(listener, (void *)&address, &size);
	must(connect(ends[1], (void *)&address, size), "connect");
	ends[0] = must(accept(listener, NULL, NULL), "accept");
	close(listener);
}

/* Both ends are ours, so a key of zeros takes the place of a handshake. */
static void start_tls(const int ends[2])
{
	const struct tls12_crypto_info_aes_gcm_128 key = {
		.info = { .version = TLS_1_2_VERSION, .cipher_type = TLS_CIPHER_AES_GCM_128 },
	};

	if (access("/proc/net/tls_stat", F_OK))
		end_without("kTLS");
	for (int i = 0; i < 2; i++) {
		must(setsockopt(ends[i], IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")), "TCP_ULP");
		must(setsockopt(ends[i], SOL_TLS, i ? TLS_TX : TLS_RX, &key, sizeof(key)),
		     "SOL_TLS");
	}
}

/* Each end has a position of its own. */
static void open_file(int ends[2], const char *folder)
{
	char path[32];

	if (!folder)
		end_without("ext4, or loop devices");
	ends[1] = must(open(folder, O_TMPFILE | O_WRONLY, 0600), "open");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[1]);
	ends[0] = must(open(path, O_RDONLY), "open");
}

static void open_place(struct place *place, enum kind kind)
{
	int *ends = place->ends;

	*place = (struct place){ .kind = kind, .ends = { -1, -1 } };
	if (kind == PIPE)
		must(pipe(ends), "pipe");
	else if (kind == FIFO)
		open_fifo(ends);
	else if (kind == UNIX)
		must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
	else if (is_socket(place))
		open_tcp(ends, kind == VETH);
	else if (is_file(place))
		open_file(ends, kind == EXT4 ? getenv("EXT4") : "/tmp");
	else if (kind == SINK)
		ends[1] = must(ioctl(chain->places->ends[0], YESDEV_OPEN_SINK, 0), "the sink");
	else
		place->bytes = allocated(calloc(2, LENGTH));

	if (kind == KTLS)
		start_tls(ends);
	if (!chain->plain && is_pipe(place))
		must(fcntl(ends[1], F_SETPIPE_SZ, PAGE << nrand48(chain->seed) % 8), "fcntl");
	/* Before Linux 6.5, a splice hangs for good if a kTLS record outgrows the send buffer. */
	if (!chain->plain && is_socket(place) && nrand48(chain->seed) % 3 &&
	    !(kind == KTLS && is_older_than(6, 5)))
		setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){ PAGE }, sizeof(int));
}

static struct io_uring *open_ring(void)
{
	struct io_uring *ring = allocated(malloc(sizeof(*ring)));

	errno = -io_uring_queue_init(1, ring, 0);
	if (errno == ENOSYS && access("/proc/sys/kernel/io_uring_disabled", F_OK))
		end_without("io_uring");
	must(-errno, "io_uring_setup");
	return ring;
}

static void add_leg(struct move move)
{
	struct leg *leg = &chain->legs[chain->count];

	leg->call = move.call;
	leg->from = &chain->places[chain->count];
	leg->to = leg->from + 1;
	for (int i = 0; i < 3; i++)
		leg->seed[i] = nrand48(chain->seed);
	chain->count++;
	open_place(leg->to, move.into);
	if (move.call >= URING_SPLICE)
		leg->ring = open_ring();
}

void open_chain(void)
{
	struct line pattern = { stream, PATTERN_SIZE };
	int device = must(open_stream(pattern, (struct yesdev_config){}), YESDEV_PATH);

	*chain->places = (struct place){ DEVICE, { device, -1 }, (char *)stream };
	if (!chain->hops[0]->from_device)
		add_leg((struct move){ SPLICE, PIPE });
	else if (is_older_than(5, 12))
		end_without("sendfile() from a character device");
	for (int hop = 0; hop < MAX_HOPS && chain->hops[hop]; hop++)
		for (int i = 0; i < MAX_MOVES && chain->hops[hop]->moves[i].call; i++)
			add_leg(chain->hops[hop]->moves[i]);
	add_leg((struct move){ SPLICE, SINK });
}

void close_end(struct place *place, int end)
{
	close(place->ends[end]);
	place->ends[end] = -1;
}

void close_chain(void)
{
	for (struct leg *leg = chain->legs; leg <= last_leg(); leg++) {
		/* The reader goes first, or a socket would wait to send what it has left. */
		close_end(leg->to, 0);
		close_end(leg->to, 1);
		if (leg->ring)
			io_uring_queue_exit(leg->ring);
	}
}
