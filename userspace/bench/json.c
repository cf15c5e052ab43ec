// SPDX-License-Identifier: GPL-2.0-only
/* The results, for programs. yesbench(1) describes the format. */
#include <math.h>

#include "bench.h"

/* Raised only if a key changes its meaning or goes; new keys may come at any time. */
#define FORMAT_VERSION	1

static void put_string(FILE *file, const char *before, const char *text)
{
	fprintf(file, "%s%s", before, text ? "\"" : "null");
	if (!text)
		return;
	for (; *text; text++) {
		if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
			fprintf(file, "\\u%04x", *text);
		else
			fputc(*text, file);
	}
	fputc('"', file);
}

static void put_number(FILE *file, const char *before, double number)
{
	if (isfinite(number))
		fprintf(file, "%s%.5g", before, number);
	else
		fprintf(file, "%snull", before);
}

static void put_cell(FILE *file, const struct row *row, const struct cell *cell)
{
	put_string(file, "\n    {\"producer\": ", cell->producer->name);
	fprintf(file, ", \"failed\": %s", cell->failed ? "true" : "false");
	if (!cell->failed) {
		struct estimate rate = estimate(cell->rates, cell->count);

		put_number(file, ", \"median\": ", rate.median);
		put_number(file, ", \"low\": ", rate.low);
		put_number(file, ", \"high\": ", rate.high);
		put_number(file, ", \"ratio\": ", ratio_to_peers(row, cell));
		put_number(file, ", \"of_limit\": ", share_of_limit(row, cell));
		put_number(file, ", \"cpu_ms\": ", estimate(cell->costs, cell->count).median);
		for (int i = 0; i < cell->count; i++)
			put_number(file, i ? ", " : ", \"samples\": [", cell->rates[i]);
		fputc(']', file);
	}
	fputc('}', file);
}

static void put_row(FILE *file, const struct row *row)
{
	put_string(file, "\n  {\"name\": ", row->name);
	put_string(file, ", \"unit\": ", row->unit);
	fprintf(file, ", \"cpus\": %d, \"swept\": %zu", row->cpus, row->swept);
	put_string(file, ", \"pv_option\": ", row->pv_option);
	put_string(file, ", \"skipped\": ", row->skipped);
	fputs(", \"results\": [", file);
	for (const struct cell *cell = row->cells; cell->producer; cell++) {
		fputs(cell == row->cells ? "" : ",", file);
		put_cell(file, row, cell);
	}
	fputs("]}", file);
}

static void put_means(FILE *file, const struct row *rows)
{
	const char *comma = "";

	for (const struct producer *producer = producers; producer->name; producer++) {
		for (int cpus = 1; cpus <= 2; cpus++) {
			struct summary mean = summarise(rows, cpus, producer->name);

			if (!mean.rows)
				continue;
			fprintf(file, "%s\n  {\"cpus\": %d, \"rows\": %d", comma, cpus, mean.rows);
			put_string(file, ", \"producer\": ", producer->name);
			put_number(file, ", \"ratio\": ", mean.ratio);
			fputc('}', file);
			comma = ",";
		}
	}
}

void write_json(FILE *file, const struct row *rows)
{
	fprintf(file, "{\"version\": %d,\n \"yesdev\": \"%s\",\n", FORMAT_VERSION, YESDEV_VERSION);
	put_string(file, " \"machine\": {\"kernel\": ", machine.kernel);
	put_string(file, ", \"cpu\": ", machine.cpu);
	put_number(file, ", \"cpus\": ", machine.cpus);
	put_string(file, ", \"platform\": ", machine.platform);
	put_string(file, ", \"governor\": ", machine.governor);
	put_string(file, ", \"mitigations\": ", machine.mitigations);
	put_number(file, ", \"busy_cpus\": ", machine.busy);
	put_number(file, "},\n \"settings\": {\"window\": ", settings.window);
	put_number(file, ", \"repeats\": ", settings.repeats);
	put_number(file, ", \"precision\": ", settings.precision);
	put_string(file, ", \"pv\": ", machine.pv);
	put_string(file, ", \"new_pv\": ", machine.new_pv);
	put_string(file, ", \"pv_flags\": ", PV_FLAGS);

	fputs("},\n \"producers\": [", file);
	for (const struct producer *producer = producers; producer->name; producer++) {
		fputs(producer == producers ? "" : ",", file);
		put_string(file, "\n  {\"name\": ", producer->name);
		put_string(file, ", \"version\": ", producer->version);
		put_string(file, ", \"missing\": ", producer->missing);
		fputc('}', file);
	}
	fputs("],\n \"means\": [", file);
	put_means(file, rows);
	fputs("],\n \"rows\": [", file);
	for (const struct row *row = rows; row->name; row++) {
		fputs(row == rows ? "" : ",", file);
		put_row(file, row);
	}
	fputs("]}\n", file);
}
