/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening /dev/yes. */
#ifndef DEVICE_H
#define DEVICE_H

#include "line.h"
#include "yesdev.h"

/* The device, serving @pattern with the rest of @config; or -1, with ENODEV for any other file. */
int open_stream(struct line pattern, struct yesdev_config config);

#endif
