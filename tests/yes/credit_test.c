// SPDX-License-Identifier: GPL-2.0-only
/* How the engine tells a reader that splices from one that copies. Time is a number here. */
#include "harness.h"
#include "stream/credit.h"
#include "support.h"

#define COPY_SPEED	1e9

/* The reader takes @bytes at @speed, in steps of 8 MiB. Returns whether it ever seemed to splice.
 */
static bool take(struct credit *credit, double bytes, double speed)
{
	bool ever = false;

	for (; bytes > 0; bytes -= 8 * MIB) {
		update_credit(credit, credit->time + 8 * MIB / speed, credit->position + 8 * MIB);
		ever |= credit->splices;
	}
	return ever;
}

TEST(a_reader_that_copies_never_seems_to_splice)
{
	struct credit credit = { COPY_SPEED };

	/* An empty pipe fills at once, and the reader's CPU is three times as fast as ours. */
	EXPECT_FALSE(take(&credit, MAX_QUEUED, 1e15));
	EXPECT_FALSE(take(&credit, 1e11, 3 * COPY_SPEED));
}

TEST(a_reader_is_followed_as_it_changes)
{
	struct credit credit = { COPY_SPEED };

	take(&credit, 1e9, 8 * COPY_SPEED);
	EXPECT_TRUE(credit.splices);
	/* A short stall changes nothing. */
	take(&credit, 8 * MIB, COPY_SPEED);
	EXPECT_TRUE(credit.splices);
	take(&credit, 128 * MIB, COPY_SPEED);
	EXPECT_FALSE(credit.splices);
}

TEST_HARNESS_MAIN
