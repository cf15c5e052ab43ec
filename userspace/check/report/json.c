// SPDX-License-Identifier: GPL-2.0-only
/* Printing results and verdicts as JSON. Scripts depend on the keys, which yescheck(1) lists. */
#include <sys/param.h>

#include "lib/json.h"
#include "report.h"

/* The version is raised only if a key changes its meaning or is removed. */
#define FORMAT_VERSION	1
#define DIGITS		6

static void put_ranges(struct json *json, const struct result *result)
{
	static const char *const kinds[] = {
		[OTHER_BYTES] = "wrong", [ZEROS] = "zeros", [MISPLACED] = "misplaced",
		[OTHER_SEED] = "other seed",
	};

	json_count(json, "range_count", result->range_count);
	json_open(json, "ranges", '[');
	for (uint64_t i = 0; i < MIN(result->range_count, MAX_RANGES); i++) {
		const struct range *range = &result->ranges[i];
		bool located = has_origin(range);

		json_open(json, NULL, '{');
		json_text(json, "kind", kinds[range->kind]);
		json_count(json, "offset", range->offset);
		json_count(json, "size", range->size);
		json_count(json, "from_seed", located ? range->origin.seed : UNKNOWN);
		json_count(json, "from_offset", located ? range->origin.offset : UNKNOWN);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_fault(struct json *json, const struct result *result)
{
	json_text(json, "fault", name_fault(result->fault));
	json_count(json, "offset", result->fault ? result->offset : UNKNOWN);
	json_count(json, "size", result->fault ? result->size : UNKNOWN);
	if (result->range_count)
		put_ranges(json, result);
	json_count(json, "expected", result->expected);
	json_count(json, "received", result->received);
}

static void put_ending(struct json *json, const struct result *result)
{
	json_count(json, "status", shell_status(result));
	json_text(json, "ended_because", name_ending(result->ending));
	if (result->direction)
		json_text(json, "direction", result->direction);
}

void print_result_as_json(const struct result *result)
{
	struct json json = { .file = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_bool(&json, "intact", is_intact(result));
	put_fault(&json, result);
	if (result->other_length)
		json_text(&json, "likely_cause", OTHER_LENGTH);
	json_count(&json, "by_reference", result->referenced);
	json_count(&json, "copied", count_copied(result));
	put_ending(&json, result);
	json_number(&json, "seconds", DIGITS, result->seconds);
	json_count(&json, "bytes_per_second", speed(result));
	json_close(&json, '}');
}

static void put_verdict(struct json *json, const struct description *description,
			const struct verdict *verdict)
{
	static const char *const outcomes[] = {
		[SKIPPED] = "skipped", [PASSED] = "passed", [GAVE_UP] = "gave up",
		[NOTED] = "noted", [FAILED] = "failed",
	};

	json_open(json, NULL, '{');
	json_text(json, "name", description->name);
	json_text(json, "outcome", outcomes[verdict->outcome]);
	json_text(json, "why", verdict->why);
	if (verdict->result.round_trip)
		json_number(json, "round_trip_seconds", DIGITS, verdict->result.round_trip);
	if (verdict->result.spin)
		json_number(json, "cpu_share", DIGITS, verdict->result.spin);
	if (verdict->result.reached)
		json_count(json, "reached", verdict->result.reached);
	if (verdict->outcome == GAVE_UP || verdict->outcome == FAILED) {
		put_fault(json, &verdict->result);
		put_ending(json, &verdict->result);
		if (verdict->result.line_length)
			json_count(json, "line_length", verdict->result.line_length);
	}
	if (verdict->outcome == FAILED) {
		json_text(json, "did", description->action);
		json_text(json, "usual_cause", verdict->cause);
	}
	json_close(json, '}');
}

void print_verdicts_as_json(const struct description *descriptions, const struct verdict *verdicts,
			    int count, bool passed)
{
	struct json json = { .file = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_bool(&json, "passed", passed);
	json_open(&json, "trials", '[');
	for (int i = 0; i < count; i++)
		put_verdict(&json, &descriptions[i], &verdicts[i]);
	json_close(&json, ']');
	json_close(&json, '}');
}
