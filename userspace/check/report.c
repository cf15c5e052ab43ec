// SPDX-License-Identifier: GPL-2.0-only
/* The result, for people and for scripts. yescheck(1) describes both. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

/* Raised only if a key changes its meaning or goes. */
#define FORMAT_VERSION	1

bool is_intact(const struct result *result)
{
	return result->fault == NO_FAULT && !result->status && !result->killed;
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

static void print_intact(const struct result *result)
{
	print_amount(result->received);
	printf(" intact");
	if (result->referenced == UNKNOWN) {
		printf(", share by reference unknown");
	} else {
		print_share(result->referenced, result->received, "by reference");
		print_share(result->received - result->referenced, result->received, "copied");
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
};

static void print_fault(const struct result *result)
{
	if (result->fault != UNSURE)
		printf("%s %ju byte%s %s offset %ju\n", faults[result->fault].before_size,
		       (uintmax_t)result->size, result->size == 1 ? "" : "s",
		       faults[result->fault].after_size, (uintmax_t)result->offset);
	else if (result->has_totals)
		printf("wrong bytes at offset %ju; %ju bytes arrived, of %ju\n",
		       (uintmax_t)result->offset, (uintmax_t)result->received,
		       (uintmax_t)result->expected);
	else
		printf("wrong bytes at offset %ju\n", (uintmax_t)result->offset);
}

void print_report(const struct result *result)
{
	if (WIFSIGNALED(result->status))
		printf("the command failed: %s\n", strsignal(WTERMSIG(result->status)));
	else if (result->status)
		printf("the command failed: exit status %d\n", WEXITSTATUS(result->status));
	else if (result->killed)
		printf("the command was ended, because %s\n", result->killed);

	if (result->fault && (result->received || !result->status))
		print_fault(result);
	if (is_intact(result))
		print_intact(result);
}

static void put_count(const char *key, uint64_t count)
{
	if (count == UNKNOWN)
		printf(", \"%s\": null", key);
	else
		printf(", \"%s\": %ju", key, (uintmax_t)count);
}

/* Only for text that needs no escapes. */
static void put_text(const char *key, const char *text)
{
	if (text)
		printf(", \"%s\": \"%s\"", key, text);
	else
		printf(", \"%s\": null", key);
}

void print_json(const struct result *result)
{
	bool known = result->referenced != UNKNOWN, signalled = WIFSIGNALED(result->status);

	printf("{\"version\": %d, \"intact\": %s", FORMAT_VERSION,
	       is_intact(result) ? "true" : "false");
	put_text("fault", faults[result->fault].name);
	put_count("offset", result->fault ? result->offset : UNKNOWN);
	put_count("size", result->fault ? result->size : UNKNOWN);
	put_count("expected", result->expected);
	put_count("received", result->received);
	put_count("by_reference", result->referenced);
	put_count("copied", known ? result->received - result->referenced : UNKNOWN);
	put_count("status", signalled ? 128 + WTERMSIG(result->status) :
					WEXITSTATUS(result->status));
	put_text("ended_because", result->killed);
	printf(", \"seconds\": %.6f, \"bytes_per_second\": %.0f}\n", result->seconds,
	       speed(result));
}
