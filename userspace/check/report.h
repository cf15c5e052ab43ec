/* SPDX-License-Identifier: GPL-2.0-only */
/* Results and verdicts, for people and for scripts. yescheck(1) describes both forms. */
#ifndef REPORT_H
#define REPORT_H

#include <stdio.h>

#include "result.h"

#define OTHER_LENGTH	"--emit had another --bytes, and without --seed each length has its own stream."

/* report.c */
int shell_status(const struct result *result);
const char *name_fault(enum fault fault);
const char *name_ending(enum ending ending);
double speed(const struct result *result);
/* Returns UNKNOWN if some bytes may have come by reference from another program's pages. */
uint64_t count_copied(const struct result *result);
void print_amount(FILE *file, double bytes);
void print_share(FILE *file, uint64_t part, uint64_t whole, const char *name);
void print_result(const struct result *result);
void print_verdict(const struct description *description, const struct verdict *verdict);

/* report_json.c */
void print_result_as_json(const struct result *result);
void print_verdicts_as_json(const struct description *descriptions, const struct verdict *verdicts,
			    int count, bool passed);

#endif
