/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers that load and unload the module, for tests that run in a throwaway guest. */
#ifndef MODULE_H
#define MODULE_H

#include <sys/syscall.h>

#include "harness.h"
#include "support.h"

/* These return 0 or an errno. */
static inline int unload_module(void)
{
	return error_of(syscall(SYS_delete_module, "yesdev", O_NONBLOCK));
}

static inline int load_module(const char *parameters)
{
	int fd = must(open(getenv("YESDEV_MODULE"), O_RDONLY));
	int error = error_of(syscall(SYS_finit_module, fd, parameters, 0));

	close(fd);
	return error;
}

static inline void reload_module(void)
{
	unload_module();
	must(-load_module(""));
}

/* Each test of this fixture leaves a freshly loaded module for the next. */
FIXTURE(module) {
};

FIXTURE_SETUP(module)
{
}

FIXTURE_TEARDOWN_PARENT(module)
{
	reload_module();
}

#define PARAMETERS		"/sys/module/yesdev/parameters/"
#define PRIVATE_CACHE_SIZE	PARAMETERS "private_cache_size"

/* These tests change the machine, so abort unless the guest's init has set YESDEV_MODULE. */
static void __attribute__((constructor)) require_guest(void)
{
	if (getenv("YESDEV_MODULE"))
		return;
	fputs("# This test changes the machine, so it runs only in a guest.\n", stderr);
	abort();
}

#endif
