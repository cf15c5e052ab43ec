// SPDX-License-Identifier: GPL-2.0-only
/* Printing results and verdicts as text. */
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "report.h"
#include "yesdev.h"

static const struct {
	const char *name, *before_size, *after_size;
} faults[] = {
	[LOST]		= { "lost", "lost", "at" },
	[REPEATED]	= { "repeated", "repeated", "at" },
	[OUT_OF_ORDER]	= { "out of order", "out of order:", "at" },
	[CHANGED]	= { "changed", "changed", "from" },
	[ENDED_EARLY]	= { "ended early", "ended early:", "missing at" },
	[RAN_ON]	= { "ran on", "ran on:", "too many at" },
	[UNSURE]	= { "wrong", NULL, NULL },
	[CACHE_CHANGED]	= { "cache changed", NULL, NULL },
};

static const struct {
	const char *words;
	bool is_reason;		/* the words follow "the command was ended, because" */
} endings[] = {
	[NEVER_ENDED]		= { "every byte arrived, but the output never ended", false },
	[NEVER_EXITED]		= { "it never exited", true },
	[STOPPED_READING]	= { "it stopped reading", true },
	[OUTPUT_STOPPED]	= { "its output stopped", true },
	[OVERRAN]		= { "its output did not end", true },
	[KEPT_READING]		= { "it went on reading, with nowhere to write", false },
	[WAS_RESET]		= { "every byte arrived, but the connection was reset", false },
	[HALF_CLOSE_DROPPED]	= { "a half-close was not passed on", false },
	[HALF_CLOSE_CLOSED]	= { "the connection was closed, where only a half-close was sent",
				    false },
	[NEVER_DELIVERED]	= { "the proxy accepted the bytes, and never delivered them",
				    false },
	[PROXY_DIED]		= { "the proxy did not survive this trial", false },
};

const char *name_fault(enum fault fault)
{
	return faults[fault].name;
}

const char *name_ending(enum ending ending)
{
	return endings[ending].words;
}

int shell_status(const struct result *result)
{
	int status = result->status;

	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void print_amount(FILE *file, double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int unit = 0, decimals;

	while (bytes >= 1000) {
		bytes /= 1024;
		unit++;
	}
	if (unit == 0 || bytes >= 100)
		decimals = 0;
	else if (bytes >= 10)
		decimals = 1;
	else
		decimals = 2;
	fprintf(file, "%.*f %s", decimals, bytes, units[unit]);
}

/* Rounding never gives 0% or 100%. Those two are shown only if they are exact. */
void print_share(FILE *file, uint64_t part, uint64_t whole, const char *name)
{
	double percent = part ? 100.0 * part / whole : 0;

	if (part && percent < 1)
		fprintf(file, ", <1%% %s", name);
	else if (part < whole && percent > 99)
		fprintf(file, ", >99%% %s", name);
	else
		fprintf(file, ", %.0f%% %s", percent, name);
}

double speed(const struct result *result)
{
	return result->seconds > 0 ? result->received / result->seconds : 0;
}

uint64_t count_copied(const struct result *result)
{
	uint64_t rest = result->received - result->referenced;

	if (result->referenced == UNKNOWN)
		return UNKNOWN;
	if (result->external_writer && rest)
		return UNKNOWN;
	return rest;
}

static void print_intact(const struct result *result)
{
	print_amount(stdout, result->received);
	printf(" intact");
	if (result->referenced == UNKNOWN) {
		printf(", share by reference unknown");
	} else {
		print_share(stdout, result->referenced, result->received, "by reference");
		if (count_copied(result) == UNKNOWN)
			printf(", the rest unknown");
		else
			print_share(stdout, count_copied(result), result->received, "copied");
	}
	printf(", ");
	print_amount(stdout, speed(result));
	printf("/s\n");
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void print_source(const struct result *result, uint64_t seed)
{
	printf("from %s %ju", result->connection ? "connection" : "seed", (uintmax_t)seed);
}

static void print_range(const struct result *result, const struct range *range)
{
	bool one = range->size == 1;

	printf("%ju byte%s at offset %ju ", (uintmax_t)range->size, plural(range->size),
	       (uintmax_t)range->offset);
	if (range->kind == OTHER_BYTES) {
		printf(one ? "is wrong" : "are wrong");
	} else if (range->kind == ZEROS) {
		printf(one ? "is zero" : "are zeros");
	} else if (range->kind == MISPLACED) {
		printf("belong at offset %ju", (uintmax_t)range->origin.offset);
	} else {
		printf("are ");
		print_source(result, range->origin.seed);
		if (range->origin.offset != range->offset)
			printf(", offset %ju", (uintmax_t)range->origin.offset);
	}
}

static void print_totals(const struct result *result)
{
	printf("; %ju bytes arrived, of %ju", (uintmax_t)result->received,
	       (uintmax_t)result->expected);
}

static void print_ranges(const struct result *result, const char *separator)
{
	uint64_t listed = MIN(result->range_count, MAX_RANGES), rest = result->range_count - listed;

	for (uint64_t i = 0; i < listed; i++) {
		printf("%s", i ? separator : "");
		print_range(result, &result->ranges[i]);
	}
	if (rest)
		printf("%sand %ju more damaged range%s", separator, (uintmax_t)rest, plural(rest));
	if (result->has_totals && result->received != result->expected)
		print_totals(result);
}

static void print_bytes(const char *before, const char *bytes, size_t size)
{
	printf("%s\"", before);
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = bytes[i];

		if (byte == '\n')
			printf("\\n");
		else if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
			printf("\\x%02x", byte);
		else
			putchar(byte);
	}
	putchar('"');
}

static void print_fault(const struct result *result, const char *separator)
{
	uintmax_t offset = result->offset;

	if (result->fault == CACHE_CHANGED) {
		printf("something in the kernel wrote into the cache of %s, at byte %ju",
		       YESDEV_PATH, offset);
	} else if (result->range_count) {
		print_ranges(result, separator);
	} else if (result->other_seed != UNKNOWN) {
		printf("the bytes at offset %ju are ", offset);
		print_source(result, result->other_seed);
	} else if (result->fault == UNSURE) {
		printf("wrong bytes at offset %ju", offset);
		if (result->has_totals)
			print_totals(result);
		printf("%s", separator);
		print_bytes("expected ", result->right, result->shown);
		print_bytes(", received ", result->wrong, result->shown);
	} else {
		bool exact = result->size != UNKNOWN;
		uint64_t size = exact ? result->size : result->received - result->expected;

		printf("%s %s%ju byte%s %s offset %ju", faults[result->fault].before_size,
		       exact ? "" : "at least ", (uintmax_t)size, plural(size),
		       faults[result->fault].after_size, offset);
	}
}

/* Prints everything that went wrong, with @separator between the items. */
static void print_problems(const struct result *result, const char *separator)
{
	const char *next = "";

	if (result->direction && result->connection)
		printf("on connection %d, ", result->connection);
	if (result->direction)
		printf("%s: ", result->direction);
	if (result->ending) {
		if (endings[result->ending].is_reason && !result->direction)
			printf("the command was ended, because ");
		printf("%s", name_ending(result->ending));
		next = separator;
	}
	if (WIFSIGNALED(result->status))
		printf("%sthe command failed: %s", next, strsignal(WTERMSIG(result->status)));
	else if (result->status)
		printf("%sthe command failed: exit status %d", next, WEXITSTATUS(result->status));
	if (!result->fault)
		return;
	/* If the command failed without any output, its status says enough. */
	if (result->status && !result->received)
		return;
	printf("%s", result->status ? separator : next);
	print_fault(result, separator);
}

void print_result(const struct result *result)
{
	bool only_half_close = !result->fault && failed_at_half_close(result);

	if (is_intact(result) || only_half_close)
		print_intact(result);
	if (!is_intact(result)) {
		print_problems(result, "\n");
		putchar('\n');
	}
	if (result->other_length)
		puts("The likely cause: " OTHER_LENGTH);
	if (result->ends_mid_line && result->fault == ENDED_EARLY)
		printf("The input ends in the middle of a line. If it should, give --bytes %ju.\n",
		       (uintmax_t)result->received);
}

void print_verdict(const struct description *description, const struct verdict *verdict)
{
	static const char *const words[] = {
		[SKIPPED] = "skipped", [PASSED] = "passed", [GAVE_UP] = "gave up",
		[NOTED] = "noted", [FAILED] = "FAILED",
	};
	const struct result *result = &verdict->result;

	printf("%-20s %s", description->name, words[verdict->outcome]);
	if (verdict->outcome == GAVE_UP)
		printf(", with status %d", shell_status(result));
	if ((verdict->outcome == GAVE_UP || verdict->outcome == FAILED) && result->line_length)
		printf(", at a line of %ju bytes", (uintmax_t)result->line_length);
	if (verdict->outcome != FAILED && result->round_trip && isfinite(result->round_trip))
		printf(", in %.2f ms", result->round_trip * 1000);
	if (verdict->outcome == PASSED && result->reached) {
		printf(", as far as ");
		print_amount(stdout, result->reached);
	}
	if (verdict->why || verdict->outcome == FAILED)
		printf(": %s", verdict->why ?: "");
	if (verdict->outcome == NOTED && result->spin)
		printf(", using %.0f%% of a CPU", result->spin * 100);
	if (verdict->outcome == FAILED) {
		if (!verdict->why)
			print_problems(result, "; ");
		printf("\n    %s The usual cause: %s", description->action, verdict->cause);
	}
	putchar('\n');
}
