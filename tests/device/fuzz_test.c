// SPDX-License-Identifier: GPL-2.0-only
/* Makes a seeded random sequence of calls on the device, and checks each against the model. */
#include "harness.h"
#include "model.h"

FIXTURE(fuzz) {
	struct model model;
};

FIXTURE_SETUP(fuzz)
{
	become_nobody();
	seed_random(0);
	start_model(&self->model);
}

FIXTURE_TEARDOWN(fuzz)
{
}

TEST_F_TIMEOUT(fuzz, device_agrees_with_the_model, 900)
{
	for (int i = rounds(3000, 100000); i; i--)
		random_call(&self->model);
	EXPECT_TRUE(shared_cache_is_intact());
}

TEST_HARNESS_MAIN
