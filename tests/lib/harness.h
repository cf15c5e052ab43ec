/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HARNESS_H
#define HARNESS_H

#include "kselftest_harness.h"

/* Its 30 seconds are too few for an emulated debug kernel on a busy host. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

#endif
