/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening /dev/yes. */
#ifndef DEVICE_H
#define DEVICE_H

#include <errno.h>
#include <stdint.h>

#include "line.h"
#include "yesdev.h"

/* These return the device, or -1. Any other file at its path gives ENODEV. */
int open_yesdev(struct yesdev_config *found);
/* The device serves @pattern, with the rest of @config. */
int open_stream(struct line pattern, struct yesdev_config config);

/* Returns whether @error, from one of those, means that the module is not loaded. */
static inline bool is_module_missing(int error)
{
	return error == ENOENT || error == ENODEV || error == ENXIO;
}

/* Returns how many bytes have reached @sink by reference, or UINT64_MAX if that is unknown. */
uint64_t count_referenced(int sink);

#endif
