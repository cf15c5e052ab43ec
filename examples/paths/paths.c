// SPDX-License-Identifier: GPL-2.0-only
/* Each path, as a short example. scripts/vm/show-paths makes the mounts and the veth pair. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <linux/tls.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "lib/tcp.h"
#include "paths.h"

/* Any socket takes this much without a reader, so one process can serve both of its ends. */
#define STEP	(16 << 10)

static void splice_exactly(int from, int to, size_t size)
{
	while (size)
		size -= must(splice(from, NULL, to, NULL, size, 0), "splice");
}

/* Refills the pipe @ends from the device. Returns how many bytes it got, which is 0 at the end. */
static size_t refill(int device, int ends[2])
{
	if (!ends[1])
		must(pipe(ends), "pipe");
	return must(splice(device, NULL, ends[1], NULL, STEP, 0), "splice");
}

static void by_splice(int device, int out)
{
	int ends[2] = {};

	for (size_t size; (size = refill(device, ends));)
		splice_exactly(ends[0], out, size);
}

/* tee() leaves the bytes in its input, so they are then thrown away. */
static void by_tee(int device, int out)
{
	int null = must(open("/dev/null", O_WRONLY), "open"), ends[2] = {};

	for (size_t size; (size = refill(device, ends));) {
		for (size_t sent; size; size -= sent) {
			sent = must(tee(ends[0], out, size, 0), "tee");
			splice_exactly(ends[0], null, sent);
		}
	}
}

static void by_sendfile(int device, int out)
{
	ssize_t sent = sendfile(out, device, NULL, LENGTH);

	if (sent < 0 && errno == EINVAL)
		end_without("sendfile() from a character device");
	while (must(sent, "sendfile"))
		sent = sendfile(out, device, NULL, LENGTH);
}

static void by_io_uring(int device, int out)
{
	struct io_uring_cqe *done;
	struct io_uring ring;
	int ends[2] = {};

	errno = -io_uring_queue_init(1, &ring, 0);
	if (errno == ENOSYS || errno == EPERM)
		end_without("io_uring");
	must(-errno, "io_uring_setup");
	for (size_t size; (size = refill(device, ends));) {
		while (size) {
			io_uring_prep_splice(io_uring_get_sqe(&ring), ends[0], -1, out, -1, size,
					     0);
			io_uring_submit(&ring);
			errno = -io_uring_wait_cqe(&ring, &done) ?: -done->res;
			size -= must(-errno, "io_uring's splice");
			io_uring_cqe_seen(&ring, done);
		}
	}
}

/* The bytes go into @sockets[1], and come out of @sockets[0]. */
static void through_sockets(int device, const int sockets[2], int out)
{
	int ends[2] = {};

	setsockopt(sockets[1], IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	for (size_t size; (size = refill(device, ends));) {
		splice_exactly(ends[0], sockets[1], size);
		splice_exactly(sockets[0], out, size);
	}
}

static void by_unix_socket(int device, int out)
{
	int sockets[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), "socketpair");
	through_sockets(device, sockets, out);
}

static void by_loopback(int device, int out)
{
	int sockets[2];

	must(make_tcp_pair(sockets, 0) - 1, "connect");
	through_sockets(device, sockets, out);
}

/* A socket stays in the network namespace in which it was made. */
static void by_veth(int device, int out)
{
	struct sockaddr_in far = { .sin_family = AF_INET, .sin_port = htons(7000) };
	int sockets[2] = { -1, must(socket(AF_INET, SOCK_STREAM, 0), "socket") }, listener;

	if (!getenv("FAR_NETWORK"))
		end_without("veth, or network namespaces");
	inet_pton(AF_INET, getenv("FAR_ADDRESS"), &far.sin_addr);
	must(setns(open(getenv("FAR_NETWORK"), O_RDONLY), CLONE_NEWNET), "setns");
	listener = must(socket(AF_INET, SOCK_STREAM, 0), "socket");
	must(bind(listener, (struct sockaddr *)&far, sizeof(far)), "bind");
	must(listen(listener, 1), "listen");
	must(connect(sockets[1], (struct sockaddr *)&far, sizeof(far)), "connect");
	sockets[0] = must(accept(listener, NULL, NULL), "accept");
	through_sockets(device, sockets, out);
}

/* Both ends are ours, so a key of zeros takes the place of a handshake. */
static void by_ktls(int device, int out)
{
	const struct tls12_crypto_info_aes_gcm_128 key = {
		.info = { .version = TLS_1_2_VERSION, .cipher_type = TLS_CIPHER_AES_GCM_128 },
	};
	int sockets[2];

	must(make_tcp_pair(sockets, 0) - 1, "connect");
	for (int i = 0; i < 2; i++) {
		int result = setsockopt(sockets[i], IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")) ?:
			     setsockopt(sockets[i], SOL_TLS, i ? TLS_TX : TLS_RX, &key,
					sizeof(key));

		if (result && errno == ENOENT)
			end_without("kTLS, or its cipher");
		must(result, "setsockopt");
	}
	through_sockets(device, sockets, out);
}

static void through_a_file(int device, const char *folder, int out)
{
	int file = must(open(folder, O_TMPFILE | O_RDWR, 0600), "open"), ends[2] = {};

	for (size_t size; (size = refill(device, ends));)
		splice_exactly(ends[0], file, size);
	/* If there is a disk, the bytes must come back from it. */
	must(fsync(file), "fsync");
	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	lseek(file, 0, SEEK_SET);
	while (must(splice(file, NULL, out, NULL, LENGTH, 0), "splice"))
		;
}

static void by_tmpfs(int device, int out)
{
	through_a_file(device, "/tmp", out);
}

static void by_ext4(int device, int out)
{
	if (!getenv("EXT4"))
		end_without("ext4, or loop devices");
	through_a_file(device, getenv("EXT4"), out);
}

/* The pipe may go on pointing to this memory, so it is never changed or freed. */
static void by_vmsplice(int device, int out)
{
	struct iovec rest = { malloc(LENGTH), LENGTH };

	must(read(device, rest.iov_base, LENGTH), "read");
	for (size_t sent; rest.iov_len; rest.iov_len -= sent) {
		sent = must(vmsplice(out, &rest, 1, 0), "vmsplice");
		rest.iov_base += sent;
	}
}

/* If the pipe points to our page, a write after the call shows in what is read. */
static bool later_write_shows(void)
{
	static char page[4096] __attribute__((aligned(4096)));
	int ends[2];
	char first;

	/* Until it is written, this is the kernel's page of zeros, and not ours. */
	page[0] = 'a';
	must(pipe(ends), "pipe");
	must(vmsplice(ends[1], &(struct iovec){ page, sizeof(page) }, 1, 0), "vmsplice");
	page[0] = 'x';
	must(read(ends[0], &first, 1), "read");
	return first == 'x';
}

const struct path paths[] = {
	{ .name = "splice between pipes", .move = by_splice },
	{ .name = "tee", .move = by_tee },
	{ .name = "sendfile", .move = by_sendfile },
	{ .name = "io_uring splice", .move = by_io_uring },
	{ .name = "Unix stream socket", .move = by_unix_socket },
	{ .name = "TCP on the loopback", .move = by_loopback },
	{ .name = "TCP over veth", .move = by_veth },
	{ .name = "kTLS", .move = by_ktls },
	{ .name = "file in tmpfs", .move = by_tmpfs },
	{ .name = "file in ext4", .move = by_ext4 },
	{ .name = "vmsplice", .move = by_vmsplice, .passes_references = later_write_shows },
	{}
};
