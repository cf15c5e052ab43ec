/* SPDX-License-Identifier: GPL-2.0-only */
/* For a system without the kernel's headers, such as a bare Alpine. musl has all that we need. */
#include <sys/ioctl.h>
