// SPDX-License-Identifier: GPL-2.0-only
/* A seccomp filter that keeps a process from enlarging pipes. */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/cli.h"
#include "pipe_limit.h"
#include "process.h"

#if __has_include("linux/seccomp.h")
#include <linux/filter.h>
#include <linux/seccomp.h>

#ifdef SYS_fcntl64
#define FCNTL_NUMBER	SYS_fcntl64
#else
#define FCNTL_NUMBER	SYS_fcntl
#endif

/* A filter loads 32 bits at a time, and each argument has 64. */
#define LOW_HALF	(be32toh(1) == 1 ? 4 : 0)
#define LOAD(member, offset) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member) + (offset))
#define SKIP_UNLESS(test, value, count)	BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, count)

bool forbid_pipe_growth(void)
{
	/* Each test that fails skips to the last instruction. */
	struct sock_filter instructions[] = {
		LOAD(nr, 0),
		SKIP_UNLESS(BPF_JEQ, FCNTL_NUMBER, 5),
		LOAD(args[1], LOW_HALF),
		SKIP_UNLESS(BPF_JEQ, F_SETPIPE_SZ, 3),
		LOAD(args[2], LOW_HALF),
		SKIP_UNLESS(BPF_JGT, getpagesize(), 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(instructions), instructions };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL))
		return false;
	return !prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &filter);
}
#else
/* Some toolchains, such as Debian's musl-gcc, lack the kernel's headers. */
bool forbid_pipe_growth(void)
{
	errno = ENOSYS;
	return false;
}
#endif

bool can_forbid_pipe_growth(const struct row *row)
{
	int ends[2], page = getpagesize();

	make_pipe(ends);
	if (!forbid_pipe_growth() || fcntl(ends[1], F_SETPIPE_SZ, page) != page)
		return false;
	return fcntl(ends[1], F_SETPIPE_SZ, 2 * page) < 0 && errno == EPERM;
}
