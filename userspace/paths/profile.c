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
/* Unwinding takes most of that period, which would skew the counts. So stacks are taken apart. */
#define STACK_PERIOD_NS	100003
#define STACKS		300
#define MAX_DEPTH	16
#define RING_BYTES	(1 << 20)
#define MAX_SYMBOLS	(1 << 20)

struct sample {
	struct perf_event_header header;
	uint64_t address;
	uint64_t depth, stack[];	/* the first two are a marker, and @address again */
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
	symbols[symbol_count++].name = "user space";
	while (file && symbol_count < MAX_SYMBOLS && fgets(line, sizeof(line), file)) {
		uint64_t address = strtoull(line, &end, 16);

		/* The compiler adds suffixes such as .isra.0, which come and go. */
		if (address && strchr("tTwW", end[1]) && strncmp(end + 3, "__pfx_", 6))
			symbols[symbol_count++] = (struct symbol){ .address = address,
				.name = allocated(strndup(end + 3, strcspn(end + 3, ".\t\n"))) };
	}
	qsort(symbols, symbol_count, sizeof(*symbols), compare_addresses);
}

static struct symbol *find_symbol(uint64_t address)
{
	size_t low = 0;

	for (size_t step = MAX_SYMBOLS; step; step /= 2)
		if (low + step < symbol_count && symbols[low + step].address <= address)
			low += step;
	return &symbols[low];
}

static void count_sample(const struct sample *sample)
{
	find_symbol(sample->address)->samples++;
}

/* A function keeps the stack that most of its samples have, by Boyer and Moore's vote. */
static void vote_for_stack(const struct sample *sample)
{
	struct symbol *symbol = find_symbol(sample->address);
	const struct sample *held = symbol->votes ? symbol->stack : sample;
	bool same = held->depth == sample->depth;

	for (uint64_t frame = 2; same && frame < sample->depth; frame++)
		same = held->stack[frame] == sample->stack[frame];
	symbol->stack = held;
	symbol->votes += same ? 1 : -1;
}

static void add_function(struct json *json, const struct symbol *symbol)
{
	json_open(json, NULL, '{');
	json_text(json, "name", symbol->name);
	json_count(json, "samples", symbol->samples);
	/* The results leave the guest by a slow serial port. */
	if (symbol->stack && symbol->samples >= SAMPLES / 100) {
		json_open(json, "callers", '[');
		for (uint64_t frame = 2; frame < symbol->stack->depth; frame++)
			json_text(json, NULL, find_symbol(symbol->stack->stack[frame])->name);
		json_close(json, ']');
	}
	json_close(json, '}');
}

/*
 * On this clock a loop and a timer fall into step, and then the same few places are sampled. This
 * must follow every sample, so those of user space are taken too.
 */
static void lose_step(void)
{
	for (volatile long turns = lrand48() % 1024; turns; turns--)
		;
}

/* The samples stay mapped. Returns whether there are perf events. */
static bool take_samples(void (*operate)(void), bool stacks, void (*note)(const struct sample *))
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .size = sizeof(attr),
		.sample_period = stacks ? STACK_PERIOD_NS : PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | (stacks ? PERF_SAMPLE_CALLCHAIN : 0),
		.sample_max_stack = MAX_DEPTH, .exclude_callchain_user = 1,
	};
	int event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	struct perf_event_mmap_page *ring = mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE,
						 MAP_SHARED, event, 0);
	const char *first = (char *)ring + PAGE, *next = first;

	if (ring == MAP_FAILED)
		return false;
	for (int count = 0; count < (stacks ? STACKS : SAMPLES);) {
		operate();
		while (next < first + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
			next += ((const struct sample *)next)->header.size;
			count++;
			lose_step();
		}
	}
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	close(event);
	for (const struct sample *sample; first < next; first += sample->header.size) {
		sample = (const void *)first;
		if (sample->header.type == PERF_RECORD_SAMPLE)
			note(sample);
	}
	return true;
}

void add_profile(struct json *json, void (*operate)(void))
{
	if (!take_samples(operate, false, count_sample) ||
	    !take_samples(operate, true, vote_for_stack))
		return;
	json_open(json, "functions", '[');
	for (struct symbol *symbol = symbols; symbol < symbols + symbol_count; symbol++) {
		if (symbol->samples)
			add_function(json, symbol);
		/* A store would copy each page of the table, which our parent shares. */
		if (symbol->samples || symbol->stack)
			*symbol = (struct symbol){ .address = symbol->address,
						   .name = symbol->name };
	}
	json_close(json, ']');
}
