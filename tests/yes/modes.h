/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fixtures for the tests of yes. A test of the fixture "yes" runs twice: in the variant
 * "with_device", and in the variant "alone", which hides /dev/yes.
 */
#ifndef MODES_H
#define MODES_H

#include "harness.h"
#include "program.h"

FIXTURE(yes) {
	int pipe[2];
};

FIXTURE_VARIANT(yes) {
	bool has_device;
};

FIXTURE_VARIANT_ADD(yes, with_device) { true };
FIXTURE_VARIANT_ADD(yes, alone) { false };

FIXTURE_SETUP(yes)
{
	if (!variant->has_device)
		hide_device("/dev/null");
	make_pipe(self->pipe, 0);
}

FIXTURE_TEARDOWN(yes)
{
}

/* For a test that makes sense only with the device. */
FIXTURE(with_device) {
	int pipe[2];
};

FIXTURE_SETUP(with_device)
{
	make_pipe(self->pipe, 0);
}

FIXTURE_TEARDOWN(with_device)
{
}

#endif
