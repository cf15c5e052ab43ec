/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampling which of the kernel's functions an operation spends its instructions in. */
#ifndef PROFILE_H
#define PROFILE_H

#include "lib/json.h"

/* Call this once, before add_profile(). */
void read_symbols(void);
/* Adds the key "functions", unless the kernel lacks perf events or /proc/kallsyms. */
void add_profile(struct json *json, void (*operate)(void));

#endif
