// SPDX-License-Identifier: GPL-2.0-only
/* Saving the results as JSON. yesbench(1) describes the format. */
#include "bench/analyse/estimate.h"
#include "bench/analyse/statistics.h"
#include "bench/plan/machine.h"
#include "bench/plan/producers.h"
#include "lib/json.h"
#include "results.h"

#define DIGITS	5

static void open_line(struct json *json, const char *key, char bracket)
{
	json->on_new_line = true;
	json_open(json, key, bracket);
}

static void put_cell(struct json *json, const struct row *row, const struct cell *cell)
{
	open_line(json, NULL, '{');
	json_text(json, "producer", cell->producer->name);
	json_bool(json, "failed", cell->failed);
	if (!cell->failed) {
		struct estimate rate = estimate(cell->rates, cell->count);
		struct estimate ratio = ratio_to_peers(row, cell);

		json_number(json, "median", DIGITS, rate.median);
		json_number(json, "low", DIGITS, rate.low);
		json_number(json, "high", DIGITS, rate.high);
		json_number(json, "ratio", DIGITS, ratio.median);
		json_number(json, "ratio_low", DIGITS, ratio.low);
		json_number(json, "ratio_high", DIGITS, ratio.high);
		json_number(json, "of_limit", DIGITS, share_of_limit(row, cell).median);
		json_number(json, "cpu_ms", DIGITS, estimate(cell->cpu_ms, cell->count).median);
		json_open(json, "samples", '[');
		for (int i = 0; i < cell->count; i++)
			json_number(json, NULL, DIGITS, cell->rates[i]);
		json_close(json, ']');
	}
	json_close(json, '}');
}

static void put_rows(struct json *json, const struct row *rows)
{
	open_line(json, "rows", '[');
	for (const struct row *row = rows; row->name; row++) {
		open_line(json, NULL, '{');
		json_text(json, "name", row->name);
		json_text(json, "unit", row->unit);
		json_count(json, "cpus", row->cpus);
		json_count(json, "swept", row->sweep_value);
		json_text(json, "pv_option", row->pv_option);
		json_text(json, "skipped", row->skipped);
		json_text(json, "noisy", find_noise(row));
		json_open(json, "results", '[');
		for (const struct cell *cell = row->cells; cell->producer; cell++)
			put_cell(json, row, cell);
		json_close(json, ']');
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_means(struct json *json, const char *key, const struct row *rows,
		      enum family family)
{
	open_line(json, key, '[');
	for (const struct producer *producer = producers; producer->name; producer++) {
		for (int cpus = 1; cpus <= 2; cpus++) {
			struct summary mean = summarise(rows, family, cpus, producer->name);

			if (!mean.rows)
				continue;
			open_line(json, NULL, '{');
			json_count(json, "cpus", cpus);
			json_count(json, "rows", mean.rows);
			json_text(json, "producer", producer->name);
			json_number(json, "ratio", DIGITS, mean.ratio);
			json_number(json, "uncertainty", DIGITS, mean.uncertainty);
			json_close(json, '}');
		}
	}
	json_close(json, ']');
}

static void put_machine(struct json *json)
{
	open_line(json, "machine", '{');
	json_text(json, "kernel", machine.kernel);
	json_text(json, "cpu", machine.cpu);
	json_count(json, "cpus", machine.cpus);
	json_text(json, "platform", machine.platform);
	json_text(json, "governor", machine.governor);
	json_text(json, "mitigations", machine.mitigations);
	json_number(json, "busy_cpus", DIGITS, machine.busy);
	json_close(json, '}');
}

static void put_settings(struct json *json)
{
	open_line(json, "settings", '{');
	json_number(json, "window", DIGITS, settings.window);
	json_count(json, "repeats", settings.repeats);
	json_number(json, "precision", DIGITS, settings.precision);
	json_text(json, "pv", machine.pv);
	json_text(json, "new_pv", machine.new_pv);
	json_text(json, "pv_flags", PV_FLAGS);
	json_text(json, "congestion_control", CONGESTION);
	json_close(json, '}');
}

static void put_producers(struct json *json)
{
	open_line(json, "producers", '[');
	for (const struct producer *producer = producers; producer->name; producer++) {
		if (producer->excluded)
			continue;
		open_line(json, NULL, '{');
		json_text(json, "name", producer->name);
		json_text(json, "version", producer->version);
		json_text(json, "missing", producer->missing);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void write_json(FILE *file, const struct row *rows)
{
	struct json json = { .file = file };

	json_open(&json, NULL, '{');
	json_count(&json, "version", FORMAT_VERSION);
	json_text(&json, "yesdev", YESDEV_VERSION);
	put_machine(&json);
	put_settings(&json);
	put_producers(&json);
	put_means(&json, "means", rows, COPYING);
	put_means(&json, "splicing_means", rows, SPLICING);
	put_rows(&json, rows);
	json_close(&json, '}');
}
