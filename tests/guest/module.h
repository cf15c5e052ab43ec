/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading and unloading, for tests that run in a throwaway guest. */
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

#define PARAMETERS	"/sys/module/yesdev/parameters/"
#define PARAMETER	PARAMETERS "private_cache_size"

/* Nothing here may touch a machine that someone cares about. */
static void __attribute__((constructor)) insist_on_a_guest(void)
{
	errno = EPERM;
	must(-!getenv("YESDEV_MODULE"));
}

#endif
