// SPDX-License-Identifier: GPL-2.0-only
/* Sampling which of the kernel's functions an operation spends its instructions in. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/cli.h"
#include "profile.h"

#define PERIOD_NS	20011
#define SAMPLES		8000
/*
 * Unwinding a stack takes most of that period, which would skew the counts. So stacks are sampled
 * in a separate, slower pass.
 */
#define STACK_PERIOD_NS	100003
#define STACKS		300
#define MANY_SAMPLES	16
#define MAX_DEPTH	16
#define RING_BYTES	(1 << 20)
#define MAX_SYMBOLS	(1 << 20)
/* A stack starts with a context marker and the sampled address. The callers follow those. */
#define FIRST_CALLER	2

/* The layout of a PERF_RECORD_SAMPLE. Only samples with a stack have the last two members. */
struct sample {
	struct perf_event_header header;
	uint64_t address;
	uint64_t depth;
	uint64_t stack[];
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

	if (first->address == second->address)
		return 0;
	return first->address < second->address ? -1 : 1;
}

/* @line is "ADDRESS TYPE NAME", from /proc/kallsyms. Only functions are added. */
static void add_symbol(const char *line)
{
	char *end;
	uint64_t address = strtoull(line, &end, 16);
	char type = end[1];
	const char *name = end + 3;

	/* A __pfx_ symbol is the padding in front of a function. */
	if (!address || !strchr("tTwW", type) || !strncmp(name, "__pfx_", strlen("__pfx_")))
		return;
	symbols[symbol_count].address = address;
	/* Drop suffixes such as .isra.0, which differ from one build to the next. */
	symbols[symbol_count].name = allocated(strndup(name, strcspn(name, ".\t\n")));
	symbol_count++;
}

void read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024];

	if (!file) {
		complain(errno, "cannot name the kernel's functions: /proc/kallsyms");
		return;
	}
	symbols = allocated(calloc(MAX_SYMBOLS, sizeof(*symbols)));
	/* This one has address 0, so it covers everything below the kernel. */
	symbols[symbol_count++].name = "user space";
	while (symbol_count < MAX_SYMBOLS && fgets(line, sizeof(line), file))
		add_symbol(line);
	if (ferror(file))
		fail(errno, "cannot read /proc/kallsyms");
	fclose(file);
	qsort(symbols, symbol_count, sizeof(*symbols), compare_addresses);
}

/* Returns the last symbol at or below @address, by binary search. */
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

static bool have_same_callers(const struct sample *first, const struct sample *second)
{
	if (first->depth != second->depth)
		return false;
	for (uint64_t frame = FIRST_CALLER; frame < first->depth; frame++) {
		if (first->stack[frame] != second->stack[frame])
			return false;
	}
	return true;
}

/* A function keeps the stack that most of its samples have, by the Boyer-Moore majority vote. */
static void vote_for_stack(const struct sample *sample)
{
	struct symbol *symbol = find_symbol(sample->address);

	if (symbol->votes == 0)
		symbol->stack = sample;
	if (have_same_callers(symbol->stack, sample))
		symbol->votes++;
	else
		symbol->votes--;
}

static void add_function(struct json *json, const struct symbol *symbol)
{
	json_open(json, NULL, '{');
	json_text(json, "name", symbol->name);
	json_count(json, "samples", symbol->samples);
	/* Only hot functions list their callers, since the results leave by a slow serial port. */
	if (symbol->stack && symbol->samples >= SAMPLES / 100) {
		json_open(json, "callers", '[');
		for (uint64_t frame = FIRST_CALLER; frame < symbol->stack->depth; frame++)
			json_text(json, NULL, find_symbol(symbol->stack->stack[frame])->name);
		json_close(json, ']');
	}
	json_close(json, '}');
}

/*
 * On a clock that counts instructions, the loop can lock in phase with the sampling timer, and then
 * the same few addresses are sampled. A random delay prevents that. It must follow every sample,
 * which is why samples in user space are taken too.
 */
static void add_sampling_jitter(void)
{
	for (volatile long turns = lrand48() % 1024; turns; turns--)
		;
}

/* A long operation has loops of its own, which no delay of ours can reach. */
static void vary_period(int event, uint64_t usual_period)
{
	uint64_t period = usual_period + lrand48() % 1024;

	if (ioctl(event, PERF_EVENT_IOC_PERIOD, &period))
		fail(errno, "cannot change the period of a perf event");
}

/* Calls @note for each sample, which stays mapped. Returns false if perf events are missing. */
static bool take_samples(void (*operate)(void), bool stacks, void (*note)(const struct sample *))
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .size = sizeof(attr),
		.sample_period = stacks ? STACK_PERIOD_NS : PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | (stacks ? PERF_SAMPLE_CALLCHAIN : 0),
		.sample_max_stack = MAX_DEPTH, .exclude_callchain_user = 1,
	};
	int event = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	int wanted = stacks ? STACKS : SAMPLES, count = 0;
	struct perf_event_mmap_page *ring;
	const char *first, *next;

	if (event < 0)
		return false;
	ring = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	if (ring == MAP_FAILED)
		fail(errno, "cannot map the buffer of a perf event");
	/* The records follow one page of metadata. None is consumed, so the ring never wraps. */
	first = (char *)ring + getpagesize();
	next = first;
	while (count < wanted) {
		int count_before = count;

		operate();
		while (next < first + __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE)) {
			next += ((const struct sample *)next)->header.size;
			count++;
			add_sampling_jitter();
		}
		if (count > count_before + MANY_SAMPLES)
			vary_period(event, attr.sample_period);
	}
	if (ioctl(event, PERF_EVENT_IOC_DISABLE, 0))
		fail(errno, "cannot stop a perf event");
	close(event);
	while (first < next) {
		const struct sample *sample = (const void *)first;

		if (sample->header.type == PERF_RECORD_SAMPLE)
			note(sample);
		first += sample->header.size;
	}
	return true;
}

void add_profile(struct json *json, void (*operate)(void))
{
	if (!symbols)
		return;
	if (!take_samples(operate, false, count_sample) ||
	    !take_samples(operate, true, vote_for_stack))
		return;
	json_open(json, "functions", '[');
	for (struct symbol *symbol = symbols; symbol < symbols + symbol_count; symbol++) {
		if (symbol->samples)
			add_function(json, symbol);
		/*
		 * Reset only the symbols that were used. Writing to all of them would copy every
		 * page of the table, which is shared with our parent until it is written.
		 */
		if (symbol->samples || symbol->stack)
			*symbol = (struct symbol){ .address = symbol->address,
						   .name = symbol->name };
	}
	json_close(json, ']');
}
