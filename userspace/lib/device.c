// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "proc_number.h"

int open_yesdev(struct yesdev_config *found)
{
	/* The flags are for some other file of that name, such as a FIFO. */
	int device = open(YESDEV_PATH, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (device < 0 ||
	    (!ioctl(device, YESDEV_GET_CONFIG, found) && found->magic == YESDEV_MAGIC))
		return device;
	close(device);
	errno = ENODEV;
	return -1;
}

int open_stream(struct line pattern, struct yesdev_config config)
{
	int device = open_yesdev(&(struct yesdev_config){});

	/* The default line has a cache already, and a larger one. */
	if (!is_default_line(pattern)) {
		config.flags |= YESDEV_PATTERN;
		config.pattern = (uintptr_t)pattern.bytes;
		config.pattern_size = pattern.size;
	}
	if (device < 0 || !ioctl(device, YESDEV_SET_CONFIG, &config))
		return device;
	close(device);
	return -1;
}

uint64_t count_referenced(int sink)
{
	long long count;

	if (!read_fdinfo_number(sink, "reference_bytes:", &count))
		return UINT64_MAX;
	return count;
}
