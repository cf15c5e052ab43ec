// SPDX-License-Identifier: GPL-2.0-only
/* yescheck names each fault that ./mangler makes, with the device and without. */
#include "yes/modes.h"

#define LENGTH		(600 * KIB)
#define LENGTH_TEXT	"600K"
#define MAX_SPAN	(150 * KIB)
#define PERIOD		65521

/* The arguments of mangler, which its first comment describes. */
struct damage {
	const char *route, *kind;
	size_t offset, size, gap, other;
};

static char *text_of(size_t number)
{
	char *text;

	must(asprintf(&text, "%zu", number));
	return text;
}

static struct outcome check(struct damage damage)
{
	char *argv[12] = { "yescheck", "--bytes", LENGTH_TEXT, in_tree("mangler"),
			   (char *)damage.route, (char *)damage.kind, text_of(damage.offset),
			   text_of(damage.size), text_of(damage.gap), text_of(damage.other) };

	return run(in_tree("userspace/yescheck"), argv, NULL);
}

/* Returns the stream that yescheck feeds to a relay. */
static const char *read_stream(void)
{
	char *argv[6] = { "yescheck", "--bytes", LENGTH_TEXT, "tee", "/dev/fd/9" };
	int file = must(memfd_create("stream", 0));
	const char *stream;

	must(dup2(file, 9));
	must(-run(in_tree("userspace/yescheck"), argv, NULL).status);
	stream = mmap(NULL, LENGTH, PROT_READ, MAP_SHARED, file, 0);
	must_be_true(stream != MAP_FAILED);
	return stream;
}

/* Applies the damage to a copy of the stream, and derives the report from the two copies. */
static char *expected_report(const char *right, struct damage damage)
{
	static char bytes[LENGTH + MAX_SPAN];
	const char *span = right + damage.offset, *rest = span + damage.size;
	const char *before = "out of order:", *after = "at";
	char *end = mempcpy(bytes, right, damage.offset), *report;
	size_t first = 0, last = LENGTH - 1, size = damage.size;

	if (!strcmp(damage.kind, "drop")) {
		before = "lost";
	} else if (!strcmp(damage.kind, "repeat")) {
		before = "repeated";
		end = mempcpy(end, span, size);
		end = mempcpy(end, span, size);
	} else if (!strcmp(damage.kind, "flip")) {
		before = "changed";
		after = "from";
		memset(end, 0, size);
		end += size;
	} else {
		end = mempcpy(end, rest + damage.gap, damage.other);
		end = mempcpy(end, rest, damage.gap);
		end = mempcpy(end, span, size);
		rest += damage.gap + damage.other;
	}
	memcpy(end, rest, right + LENGTH - rest);

	while (first < LENGTH && bytes[first] == right[first])
		first++;
	/* Two equal bytes may have traded places. */
	if (first == LENGTH)
		return "600 KiB intact";
	if (!strcmp(damage.kind, "swap")) {
		while (bytes[last] == right[last])
			last--;
		size = last + 1 - first;
	}
	must(asprintf(&report, "%s %zu byte%s %s offset %zu\n", before, size, size == 1 ? "" : "s",
		      after, first));
	return report;
}

static void expect_named(struct __test_metadata *_metadata, const char *right, struct damage damage)
{
	const char *expected = expected_report(right, damage);
	struct outcome seen = check(damage);

	ASSERT_EQ(0, strncmp(expected, seen.output, strlen(expected)))
		TH_LOG("%s %s %zu %zu %zu %zu: wanted %s, got %s%s", damage.route, damage.kind,
		       damage.offset, damage.size, damage.gap, damage.other, expected, seen.output,
		       seen.errors);
	ASSERT_EQ(strstr(expected, "intact") ? 0 : 1, seen.status);
}

TEST_F_TIMEOUT(yes, names_random_faults, 1800)
{
	static const char *const kinds[] = { "drop", "repeat", "swap", "flip" };
	const char *right = read_stream();

	seed_random(0);
	for (int i = rounds(48, 1600); i; i--) {
		struct damage damage = { i / 4 % 2 ? "splice" : "copy", kinds[i % 4],
					 .size = random_size(MAX_SPAN),
					 .gap = random_below(2) * random_size(MAX_SPAN),
					 .other = random_size(MAX_SPAN) };

		/* Two bytes must follow it, or a loss would look like an early end. */
		damage.offset = random_below(LENGTH - 2 - damage.size - damage.gap - damage.other);
		expect_named(_metadata, right, damage);
	}
}

TEST_F(yes, names_faults_in_whole_buffers_and_at_the_ends)
{
	const char *right = read_stream();

	for (size_t size = 4 * KIB; size <= 128 * KIB; size *= 2) {
		expect_named(_metadata, right, (struct damage){ "splice", "drop", 0, size });
		expect_named(_metadata, right, (struct damage){ "splice", "repeat", size, size });
		expect_named(_metadata, right,
			     (struct damage){ "splice", "swap", 0, size, 0, size });
	}
	expect_named(_metadata, right, (struct damage){ "copy", "drop", LENGTH - 1003, 1000 });
	expect_named(_metadata, right, (struct damage){ "copy", "flip", LENGTH - 1, 1 });
}

/* If a relay lost a buffer of whole periods, yescheck could not find the offset of the loss. */
TEST_F(yes, no_buffer_is_whole_periods)
{
	char *argv[6] = { "yescheck", "--bytes=40M", in_tree("mangler"), "sizes" };
	struct outcome seen = run(in_tree("userspace/yescheck"), argv, NULL);

	EXPECT_EQ(0, seen.status)
		TH_LOG("%s", seen.output);
}

TEST_F(yes, total_shows_whole_periods_and_only_their_swap_is_hidden)
{
	EXPECT_STREQ("ended early: 65521 bytes missing at offset 548879\n",
		     check((struct damage){ "splice", "drop", 9, PERIOD }).output);
	EXPECT_STREQ("ran on: 65521 bytes too many at offset 614400\n",
		     check((struct damage){ "splice", "repeat", 9, PERIOD }).output);
	EXPECT_EQ(0, check((struct damage){ "splice", "swap", 9, 100, PERIOD - 100, 100 }).status);
}

static int compare_windows(const void *left, const void *right)
{
	return memcmp(*(char **)left, *(char **)right, 16);
}

TEST_F(yes, any_16_bytes_tell_their_place)
{
	static const char *windows[PERIOD];
	const char *right = read_stream();

	for (int i = 0; i < PERIOD; i++)
		windows[i] = right + i;
	qsort(windows, PERIOD, sizeof(*windows), compare_windows);
	for (int i = 1; i < PERIOD; i++)
		ASSERT_NE(0, compare_windows(windows + i - 1, windows + i));
}

TEST_HARNESS_MAIN
