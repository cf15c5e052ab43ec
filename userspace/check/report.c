// SPDX-License-Identifier: GPL-2.0-only
/* The result, for people and for scripts. yescheck(1) describes both. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

const char *const never_ended = "every byte arrived, but the output never ended";
const char *const went_on = "it went on reading, with nowhere to write";

bool is_intact(const struct result *result)
{
	return result->fault == NO_FAULT && !result->status && !result->killed;
}

int shell_status(const struct result *result)
{
	int status = result->status;

	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static void print_amount(double bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int unit = -1;

	for (; bytes >= 1000; unit++)
		bytes /= 1024;
	if (unit < 0)
		printf("%.0f B", bytes);
	else
		printf("%.*f %s", (bytes < 10) + (bytes < 100), bytes, units[unit]);
}

/* 0% and 100% are exact. */
static void print_share(uint64_t part, uint64_t whole, const char *name)
{
	double percent = part ? 100.0 * part / whole : 0;

	if (part && percent < 1)
		printf(", <1%% %s", name);
	else if (part < whole && percent > 99)
		printf(", >99%% %s", name);
	else
		printf(", %.0f%% %s", percent, name);
}

static double speed(const struct result *result)
{
	return result->seconds > 0 ? result->received / result->seconds : 0;
}

static uint64_t count_copied(const struct result *result)
{
	uint64_t rest = result->received - result->referenced;

	return result->referenced == UNKNOWN_LENGTH || (result->foreign && rest) ? UNKNOWN_LENGTH :
										   rest;
}

static void print_intact(const struct result *result)
{
	print_amount(result->received);
	printf(" intact");
	if (result->referenced == UNKNOWN_LENGTH) {
		printf(", share by reference unknown");
	} else {
		print_share(result->referenced, result->received, "by reference");
		if (count_copied(result) == UNKNOWN_LENGTH)
			printf(", the rest unknown");
		else
			print_share(count_copied(result), result->received, "copied");
	}
	printf(", ");
	print_amount(speed(result));
	printf("/s\n");
}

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

static void print_fault(const struct result *result)
{
	uintmax_t offset = result->offset;

	if (result->fault == CACHE_CHANGED)
		printf("something in the kernel wrote into the cache of %s, at byte %ju",
		       YESDEV_PATH, offset);
	else if (result->fault != UNSURE)
		printf("%s %ju byte%s %s offset %ju", faults[result->fault].before_size,
		       (uintmax_t)result->size, result->size == 1 ? "" : "s",
		       faults[result->fault].after_size, offset);
	else if (result->has_totals)
		printf("wrong bytes at offset %ju; %ju bytes arrived, of %ju", offset,
		       (uintmax_t)result->received, (uintmax_t)result->expected);
	else
		printf("wrong bytes at offset %ju", offset);
}

static void print_bytes(const char *before, const char *bytes, size_t size)
{
	printf("%s\"", before);
	for (const unsigned char *byte = (void *)bytes; size--; byte++) {
		if (*byte == '\n')
			printf("\\n");
		else if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
			printf("\\x%02x", *byte);
		else
			putchar(*byte);
	}
	putchar('"');
}

void print_trouble(const struct result *result, const char *separator)
{
	if (result->direction)
		printf("%s: ", result->direction);
	if (WIFSIGNALED(result->status))
		printf("the command failed: %s", strsignal(WTERMSIG(result->status)));
	else if (result->status)
		printf("the command failed: exit status %d", WEXITSTATUS(result->status));
	else if (result->killed == never_ended || result->killed == went_on ||
		 (result->killed && result->direction))
		printf("%s", result->killed);
	else if (result->killed)
		printf("the command was ended, because %s", result->killed);

	if (!result->fault || (!result->received && result->status))
		return;
	if (result->status || result->killed)
		printf("%s", separator);
	print_fault(result);
	if (result->fault == UNSURE) {
		printf("%s", separator);
		print_bytes("expected ", result->right, result->shown);
		print_bytes(", received ", result->wrong, result->shown);
	}
}

void print_report(const struct result *result)
{
	if (is_intact(result)) {
		print_intact(result);
	} else {
		print_trouble(result, "\n");
		putchar('\n');
	}
}

static void put_count(const char *key, uint64_t count)
{
	if (count == UNKNOWN_LENGTH)
		printf(", \"%s\": null", key);
	else
		printf(", \"%s\": %ju", key, (uintmax_t)count);
}

/* Only for text that needs no escapes. */
void put_text(const char *key, const char *text)
{
	if (text)
		printf(", \"%s\": \"%s\"", key, text);
	else
		printf(", \"%s\": null", key);
}

static void put_fault(const struct result *result)
{
	put_text("fault", faults[result->fault].name);
	put_count("offset", result->fault ? result->offset : UNKNOWN_LENGTH);
	put_count("size", result->fault ? result->size : UNKNOWN_LENGTH);
	put_count("expected", result->expected);
	put_count("received", result->received);
}

static void put_ending(const struct result *result)
{
	put_count("status", shell_status(result));
	put_text("ended_because", result->killed);
	if (result->direction)
		put_text("direction", result->direction);
}

void put_trouble(const struct result *result)
{
	put_fault(result);
	put_ending(result);
}

void print_json(const struct result *result)
{
	printf("{\"version\": %d, \"intact\": %s", FORMAT_VERSION,
	       is_intact(result) ? "true" : "false");
	put_fault(result);
	put_count("by_reference", result->referenced);
	put_count("copied", count_copied(result));
	put_ending(result);
	printf(", \"seconds\": %.6f, \"bytes_per_second\": %.0f}\n", result->seconds,
	       speed(result));
}
