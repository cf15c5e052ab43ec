/* SPDX-License-Identifier: GPL-2.0-only */
/* kselftest's harness, with a longer timeout. */
#ifndef HARNESS_H
#define HARNESS_H

#include "kselftest_harness.h"

/* The default of 30 seconds is too short for an emulated debug kernel on a busy host. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

#endif
