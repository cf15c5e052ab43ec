// SPDX-License-Identifier: GPL-2.0-only
/* yesbench --compare: reading two files of results, and printing what changed. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/analyse/estimate.h"
#include "compare.h"
#include "json_reader.h"

#define MAX_FILE_MIB	64
/* Two runs can differ by 3% for reasons that their own samples do not show. */
#define MIN_CHANGE	1.03

struct tally {
	int compared, faster, slower, unsure, failed;
};

static const char *text_of(const struct json_value *object, const char *key)
{
	return json_member(object, key)->text;
}

/* Returns how many there are, or -1 if they are not what yesbench writes. */
static int read_samples(const struct json_value *cell, double samples[MAX_REPEATS])
{
	const struct json_value *sample;
	int count = 0;

	for (sample = json_member(cell, "samples")->first; sample; sample = sample->next) {
		if (count == MAX_REPEATS || sample->type != JSON_NUMBER ||
		    !isfinite(sample->number) || sample->number < 0)
			return -1;
		samples[count++] = sample->number;
	}
	/* Only a producer that failed has no samples. */
	if (count == 0 && json_member(cell, "failed")->number != 1)
		return -1;
	return count;
}

static bool are_results(const struct json_value *file)
{
	const struct json_value *row, *cell;
	double samples[MAX_REPEATS];

	for (row = json_member(file, "rows")->first; row; row = row->next)
		for (cell = json_member(row, "results")->first; cell; cell = cell->next)
			if (!*text_of(row, "name") || !*text_of(cell, "producer") ||
			    read_samples(cell, samples) < 0)
				return false;
	return json_member(file, "rows")->type == JSON_LIST && *text_of(file, "yesdev") &&
	       json_member(file, "machine")->type == JSON_OBJECT;
}

/* Returns the item of @list that has the same text at @key as @like has, or NULL. */
static const struct json_value *find_match(const struct json_value *list, const char *key,
					   const struct json_value *like)
{
	const struct json_value *item;

	for (item = list->first; item; item = item->next)
		if (!strcmp(text_of(item, key), text_of(like, key)))
			return item;
	return NULL;
}

/* Items are matched by name, so a duplicate would be compared with the wrong item. */
static void reject_duplicates(const char *path, const struct json_value *list, const char *key)
{
	for (const struct json_value *item = list->first; item; item = item->next)
		if (find_match(list, key, item) != item)
			fail(0, "'%s' has '%s' twice", path, text_of(item, key));
}

static char *read_text(const char *path, size_t *size)
{
	FILE *file = fopen(path, "r");
	char *text, chunk[BUFSIZ];
	FILE *copy;
	size_t got;

	if (!file)
		fail(errno, "cannot read '%s'", path);
	copy = allocated(open_memstream(&text, size));
	while ((got = fread(chunk, 1, sizeof(chunk), file)) > 0) {
		if (ftell(copy) + got > MAX_FILE_MIB * MIB)
			fail(0, "'%s' is over the limit of %d MiB", path, MAX_FILE_MIB);
		if (fwrite(chunk, 1, got, copy) < got)
			fail(0, "out of memory");
	}
	if (ferror(file) || fclose(copy))
		fail(errno, "cannot read '%s'", path);
	fclose(file);
	return text;
}

static const struct json_value *read_results(const char *path)
{
	const struct json_value *results, *row;
	size_t size;
	char *text = read_text(path, &size);

	/* JSON has no NUL bytes. */
	results = strlen(text) == size ? parse_json(text) : NULL;
	if (!results)
		fail(0, "'%s' is not valid JSON, or is truncated", path);
	if (*text_of(results, "yesdev") && json_member(results, "version")->number > FORMAT_VERSION)
		fail(0, "'%s' is from a newer yesbench, of yesdev %s", path,
		     text_of(results, "yesdev"));
	if (!are_results(results))
		fail(0, "'%s' is JSON, but was not saved by yesbench --json", path);
	reject_duplicates(path, json_member(results, "rows"), "name");
	for (row = json_member(results, "rows")->first; row; row = row->next)
		reject_duplicates(path, json_member(row, "results"), "producer");
	return results;
}

static void compare_machines(const struct json_value *old, const struct json_value *new)
{
	static const char *const keys[] = { "cpu", "cpus", "platform", "governor", "mitigations" };
	bool differ = false;

	printf("old: Linux %s (%s)\nnew: Linux %s (%s)\n", text_of(old, "kernel"),
	       text_of(old, "platform"), text_of(new, "kernel"), text_of(new, "platform"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const struct json_value *a = json_member(old, keys[i]);
		const struct json_value *b = json_member(new, keys[i]);

		if (a->number == b->number && !strcmp(a->text, b->text))
			continue;
		printf("%s%s", differ ? ", " : "WARNING: the two machines differ, in: ", keys[i]);
		differ = true;
	}
	printf(differ ? "\n\n" : "\n");
}

static const char *judge_change(struct estimate change, struct tally *tally)
{
	tally->compared++;
	if (isnan(change.low)) {
		tally->unsure++;
		return "  too few samples to tell";
	}
	if (change.low > MIN_CHANGE) {
		tally->faster++;
		return "  faster";
	}
	if (change.high < 1 / MIN_CHANGE) {
		tally->slower++;
		return "  slower";
	}
	return "";
}

static void compare_cells(const struct json_value *old, const struct json_value *new,
			  struct tally *tally)
{
	double before[MAX_REPEATS], after[MAX_REPEATS];
	int old_count = read_samples(old, before), new_count = read_samples(new, after);
	struct estimate change;

	if (!old_count || !new_count) {
		printf("FAILED in the %s run\n", new_count ? "old" : "new");
		if (!new_count)
			tally->failed++;
		return;
	}
	change = estimate_change(before, old_count, after, new_count);
	printf("%9.3g %9.3g %+7.1f%%", estimate(before, old_count).median,
	       estimate(after, new_count).median, (change.median - 1) * 100);
	if (!isnan(change.low))
		printf(" %+7.1f%% to %+6.1f%%", (change.low - 1) * 100, (change.high - 1) * 100);
	printf("%s\n", judge_change(change, tally));
}

static void compare_rows(const struct json_value *old, const struct json_value *new,
			 struct tally *tally)
{
	const struct json_value *cell;

	printf("%s, in %s/s\n", text_of(new, "name"), text_of(new, "unit"));
	for (cell = json_member(new, "results")->first; cell; cell = cell->next) {
		const struct json_value *match = find_match(json_member(old, "results"), "producer",
							    cell);

		printf("  %-16s ", text_of(cell, "producer"));
		if (match)
			compare_cells(match, cell, tally);
		else
			printf("only in the new run\n");
	}
	for (cell = json_member(old, "results")->first; cell; cell = cell->next)
		if (!find_match(json_member(new, "results"), "producer", cell))
			printf("  %-16s only in the old run\n", text_of(cell, "producer"));
}

void compare_results(const char *old_path, const char *new_path)
{
	const struct json_value *old = read_results(old_path), *new = read_results(new_path), *row;
	struct tally tally = {};

	compare_machines(json_member(old, "machine"), json_member(new, "machine"));
	printf("%28s %9s %8s %19s\n", "old", "new", "change", "98% sure to be");
	for (row = json_member(new, "rows")->first; row; row = row->next) {
		const struct json_value *match = find_match(json_member(old, "rows"), "name", row);

		if (match && strcmp(text_of(match, "unit"), text_of(row, "unit")))
			printf("%s: the two runs have different units\n", text_of(row, "name"));
		else if (match)
			compare_rows(match, row, &tally);
		else
			printf("%s: only in the new run\n", text_of(row, "name"));
	}
	for (row = json_member(old, "rows")->first; row; row = row->next)
		if (!find_match(json_member(new, "rows"), "name", row))
			printf("%s: only in the old run\n", text_of(row, "name"));
	printf("\nOf %d: %d faster, %d slower, %d within the noise, %d with too few samples.\n",
	       tally.compared, tally.faster, tally.slower,
	       tally.compared - tally.faster - tally.slower - tally.unsure, tally.unsure);
	fflush(stdout);
	if (tally.failed)
		fail(0, "a producer failed in the new run");
	if (tally.compared == 0)
		fail(0, "the two runs have no measurement in common");
	if (tally.unsure == tally.compared)
		fail(0, "too few samples to compare: measure with --repeats 5 or more");
}
