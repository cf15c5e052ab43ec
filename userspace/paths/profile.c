// SPDX-License-Identifier: GPL-2.0-only
/* Where an operation's instructions go, from samples of the kernel's stack. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "chain.h"
#include "costs.h"
#include "lib/cli.h"

#define PERIOD_NS	20011
#define SAMPLES		8000
#define MAX_DEPTH	16
#define RING_BYTES	(2 << 20)
#define MAX_SYMBOLS	(1 << 20)

struct sample {
	struct perf_event_header header;
	uint64_t depth, addresses[];	/* the first only says that the rest are the kernel's */
};

struct symbol {
	uint64_t address;
	char *name;
	unsigned int samples, votes;
	const struct sample *stack;
};

static struct symbol *symbols;
static size_t symbol_count;

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024], *end;

	symbols = allocated(calloc(MAX_SYMBOLS, sizeof(*symbols)));
	symbols[symbol_count++].name = "unknown";
	while (file && symbol_count < MAX_SYMBOLS && fgets(line, sizeof(line), file)) {
		uint64_t address = strtoull(line, &end, 16);

		/* The compiler adds suffixes such as .isra.0, which come and go. */
		if (address && strchr("tTwW", end[1]) && strncmp(end + 3, "__pfx_", 6))
			symbols[symbol_count++] = (struct symbol){ .address = address,
				.name = allocated(strndup(end + 3, strcspn(end + 3, ".\t\n"))) };
	}
	qsort(symbols, symbol_count, sizeof(*symbols), compare_addresses);
}

static struct symbol *find_symbol(const struct sample *sample, uint64_t frame)
{
	uint64_t address = frame < sample->depth ? sample->addresses[frame] : 0;
	size_t low = 0;

	for (size_t step = MAX_SYMBOLS; step; step /= 2)
		if (low + step < symbol_count && symbols[low + step].address <= address)
			low += step;
	return &symbols[low];
}

/* A function keeps the stack that most of its samples have, by Boyer and Moore's vote. */
static void count_sample(const struct sample *sample)
{
	struct symbol *symbol = find_symbol(sample, 1);
	const struct sample *stack = symbol->votes ? symbol->stack : sample;
	bool same = stack->depth == sample->depth;

	for (uint64_t frame = 2; same && frame < sample->depth; frame++)
		same = stack->addresses[frame] == sample->addresses[frame];
	symbol->stack = stack;
	symbol->votes += same ? 1 : -1;
	symbol->samples++;
}

static void add_function(struct json *json, const struct symbol *symbol)
{
	json_open(json, NULL, '{');
	json_text(json, "name", symbol->name);
	json_count(json, "samples", symbol->samples);
	/* The results leave the guest by a slow serial port. */
	if (symbol->samples >= SAMPLES / 100) {
		json_open(json, "callers", '[');
		for (uint64_t frame = 2; frame < symbol->stack->depth; frame++)
			json_text(json, NULL, find_symbol(symbol->stack, frame)->name);
		json_close(json, ']');
	}
	json_close(json, '}');
}

/* On this clock a loop and a timer fall into step, and then the same few places are sampled. */
static void lose_step(void)
{
	for (volatile long turns = lrand48() % 1024; turns; turns--)
		;
}

void add_profile(struct json *json, void (*operate)(void))
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .size = sizeof(attr),
		.sample_period = PERIOD_NS, .sample_type = PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = MAX_DEPTH, .exclude_user = 1, .exclude_callchain_user = 1,
	};
	int event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	struct perf_event_mmap_page *ring = mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE,
						 MAP_SHARED, event, 0);
	const char *first = (char *)ring + PAGE, *next = first;

	if (ring == MAP_FAILED)
		return;
	for (int count = 0; count < SAMPLES;) {
		operate();
		while (next < first + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
			next += ((const struct sample *)next)->header.size;
			count++;
			lose_step();
		}
	}
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	for (const char *at = first; at < next;) {
		const struct sample *sample = (const void *)at;

		if (sample->header.type == PERF_RECORD_SAMPLE)
			count_sample(sample);
		at += sample->header.size;
	}
	json_open(json, "functions", '[');
	for (struct symbol *symbol = symbols; symbol < symbols + symbol_count; symbol++) {
		if (!symbol->samples)
			continue;
		add_function(json, symbol);
		symbol->samples = 0;
		symbol->votes = 0;
	}
	json_close(json, ']');
	munmap(ring, PAGE + RING_BYTES);
	close(event);
}
