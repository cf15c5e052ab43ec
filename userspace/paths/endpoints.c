// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opening and closing the chain's pipes, sockets, files and memory.
 *
 * scripts/vm/show-paths prepares the guest, and sets these variables if the kernel has the feature:
 * EXT4 is a mounted ext4 file system, FAR_NETWORK is a network namespace at the other end of a veth
 * link, and FAR_ADDRESS is the address of that end.
 */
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
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "endpoints.h"
#include "failures.h"
#include "lib/cli.h"
#include "lib/device.h"
#include "lib/tcp_pair.h"

#define FIFO_PATH	"/tmp/fifo"

bool kernel_before(int major, int minor)
{
	struct utsname names;
	char version[32];

	set_up(uname(&names), "read the kernel's version");
	snprintf(version, sizeof(version), "%d.%d", major, minor);
	return strverscmp(names.release, version) < 0;
}

/* In a round with random buffers, two in three are small. */
static bool wants_small_buffer(void)
{
	return chain->random_buffers && nrand48(chain->seed) % 3 != 0;
}

static void open_fifo(int ends[2])
{
	/* A round that failed here may have left the name behind. */
	if (mkfifo(FIFO_PATH, 0600) && errno != EEXIST)
		fail(errno, "cannot make a FIFO");
	/* Without O_NONBLOCK, this would wait for a writer. */
	ends[READ_END] = must(open(FIFO_PATH, O_RDONLY | O_NONBLOCK), "open");
	ends[WRITE_END] = must(open(FIFO_PATH, O_WRONLY), "open");
	set_up(unlink(FIFO_PATH), "remove a FIFO");
	must(fcntl(ends[READ_END], F_SETFL, 0), "F_SETFL");
}

/* A socket stays in the network namespace in which it was made. */
static int make_socket_in(const char *namespace)
{
	int ours = set_up(open("/proc/self/ns/net", O_RDONLY), "open a network namespace");
	int theirs = set_up(open(namespace, O_RDONLY), "open a network namespace");
	int fd;

	set_up(setns(theirs, CLONE_NEWNET), "enter a network namespace");
	fd = set_up(socket(AF_INET, SOCK_STREAM, 0), "make a TCP socket");
	set_up(setns(ours, CLONE_NEWNET), "leave a network namespace");
	close(theirs);
	close(ours);
	return fd;
}

static struct tcp_options choose_tcp_options(void)
{
	struct tcp_options options = { .no_delay = true };

	/* With small segments and a small window, a send often ends inside a pipe buffer. */
	if (wants_small_buffer()) {
		options.segment_size = ODD_SEGMENT_SIZE;
		options.receive_buffer = CHUNK;
	}
	return options;
}

static void open_loopback(int ends[2])
{
	if (!make_tcp_pair_with(ends, choose_tcp_options()))
		fail(errno, "cannot make a TCP connection");
}

static void open_veth(int ends[2])
{
	const char *namespace = getenv("FAR_NETWORK"), *host = getenv("FAR_ADDRESS");
	struct in_addr address;
	int listener;

	if (!namespace)
		skip_round("veth, or network namespaces");
	if (!host || inet_pton(AF_INET, host, &address) != 1)
		fail(0, "FAR_ADDRESS is not an IPv4 address");
	listener = make_socket_in(namespace);
	if (!make_tcp_pair_through(ends, listener, address, choose_tcp_options()))
		fail(errno, "cannot make a TCP connection");
	close(listener);
}

/* Both ends are ours, so a key of zeros replaces the handshake. */
static void start_tls(int fd, int direction)
{
	const struct tls12_crypto_info_aes_gcm_128 key = {
		.info = { .version = TLS_1_2_VERSION, .cipher_type = TLS_CIPHER_AES_GCM_128 },
	};

	set_up(setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")), "start kTLS");
	set_up(setsockopt(fd, SOL_TLS, direction, &key, sizeof(key)), "give kTLS its AES-GCM key");
}

static void open_ktls(int ends[2])
{
	if (access("/proc/net/tls_stat", F_OK))
		skip_round("kTLS");
	open_loopback(ends);
	start_tls(ends[READ_END], TLS_RX);
	start_tls(ends[WRITE_END], TLS_TX);
}

/* The file is opened twice, so that each end has a position of its own. */
static void open_file(int ends[2], const char *folder)
{
	char path[32];

	ends[WRITE_END] = set_up(open(folder, O_TMPFILE | O_WRONLY, 0600), "make a file");
	snprintf(path, sizeof(path), "/proc/self/fd/%d", ends[WRITE_END]);
	ends[READ_END] = set_up(open(path, O_RDONLY), "open a file again");
}

static void open_ext4(int ends[2])
{
	const char *folder = getenv("EXT4");

	if (!folder)
		skip_round("ext4, or loop devices");
	open_file(ends, folder);
}

static int open_device(void)
{
	struct line pattern = { stream, PATTERN_SIZE };

	return set_up(open_stream(pattern, (struct yesdev_config){}), "open " YESDEV_PATH);
}

static void choose_buffer_size(const struct endpoint *endpoint)
{
	int fd = endpoint->ends[WRITE_END];

	if (is_pipe(endpoint) && chain->random_buffers) {
		int pages = 1 << (nrand48(chain->seed) % 8);

		must(fcntl(fd, F_SETPIPE_SZ, pages * PAGE), "fcntl");
	}
	if (!is_socket(endpoint) || !wants_small_buffer())
		return;
	/* Before Linux 6.5, a splice hangs for good if a kTLS record outgrows the send buffer. */
	if (endpoint->kind == KTLS && kernel_before(6, 5))
		return;
	set_up(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ PAGE }, sizeof(int)), "set SO_SNDBUF");
}

static void open_endpoint(struct endpoint *endpoint, enum endpoint_kind kind)
{
	int *ends = endpoint->ends;

	*endpoint = (struct endpoint){ .kind = kind, .ends = { -1, -1 } };
	switch (kind) {
	case PIPE:
		must(pipe(ends), "pipe");
		break;
	case FIFO:
		open_fifo(ends);
		break;
	case UNIX:
		set_up(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "make a Unix socket");
		break;
	case LOOPBACK:
		open_loopback(ends);
		break;
	case VETH:
		open_veth(ends);
		break;
	case KTLS:
		open_ktls(ends);
		break;
	case TMPFS:
		open_file(ends, "/tmp");
		break;
	case EXT4:
		open_ext4(ends);
		break;
	case DEVICE:
		ends[READ_END] = open_device();
		endpoint->bytes = (char *)stream;
		break;
	case MEMORY:
		/* A call at the end of the stream may still ask for almost STREAM_SIZE bytes. */
		endpoint->bytes = allocated(calloc(2, STREAM_SIZE));
		break;
	case SINK:
		ends[WRITE_END] = set_up(ioctl(device_fd(), YESDEV_OPEN_SINK, 0), "open the sink");
		break;
	}
	choose_buffer_size(endpoint);
}

static struct io_uring *open_ring(void)
{
	struct io_uring *ring = allocated(malloc(sizeof(*ring)));
	int error = -io_uring_queue_init(1, ring, 0);

	/* A kernel that has this sysctl has io_uring too, so there ENOSYS is an error. */
	if (error == ENOSYS && access("/proc/sys/kernel/io_uring_disabled", F_OK))
		skip_round("io_uring");
	if (error)
		fail(error, "cannot set up io_uring");
	return ring;
}

static void add_step(enum call call, enum endpoint_kind into)
{
	struct transfer_step *step = &chain->steps[chain->step_count];

	step->call = call;
	step->from = &chain->endpoints[chain->step_count];
	step->to = step->from + 1;
	for (size_t i = 0; i < ARRAY_SIZE(step->seed); i++)
		step->seed[i] = nrand48(chain->seed);
	chain->step_count++;
	open_endpoint(step->to, into);
	if (call == URING_SPLICE || call == URING_TEE)
		step->ring = open_ring();
}

static void add_path(const struct path *path)
{
	for (int i = 0; i < MAX_PATH_STEPS && path->steps[i].call != NO_CALL; i++)
		add_step(path->steps[i].call, path->steps[i].into);
}

void open_chain(void)
{
	open_endpoint(&chain->endpoints[0], DEVICE);
	if (!chain->paths[0]->from_device)
		add_step(SPLICE, PIPE);
	else if (kernel_before(5, 12))
		skip_round("sendfile() from a character device");
	for (int i = 0; i < MAX_CHAIN_PATHS && chain->paths[i]; i++)
		add_path(chain->paths[i]);
	add_step(SPLICE, SINK);
}

void add_to_epoll(int epoll, const struct endpoint *endpoint, enum end end)
{
	struct epoll_event event = { .events = EPOLLET };

	event.events |= end == READ_END ? EPOLLIN : EPOLLOUT;
	must(epoll_ctl(epoll, EPOLL_CTL_ADD, endpoint->ends[end], &event), "epoll_ctl");
}

void close_end(struct endpoint *endpoint, enum end end)
{
	if (endpoint->ends[end] < 0)
		return;
	must(close(endpoint->ends[end]), "close");
	endpoint->ends[end] = -1;
}

void close_chain(void)
{
	for (struct transfer_step *step = first_step(); step <= last_step(); step++) {
		/* Close the reader first, or a socket would wait to send what it still holds. */
		close_end(step->to, READ_END);
		close_end(step->to, WRITE_END);
		if (step->ring)
			io_uring_queue_exit(step->ring);
	}
}
