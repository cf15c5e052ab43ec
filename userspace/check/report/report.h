/* SPDX-License-Identifier: GPL-2.0-only */
/* Results and verdicts, for people and for scripts. yescheck(1) describes both forms. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include <stdio.h>

#include "check/result.h"

#define OTHER_LENGTH	"--emit had another --bytes, and without --seed each length has its own stream."

/* text.c */
/* Returns the command's status as a shell gives it, which is 128 plus the number of a signal. */
int shell_status(const struct result *result);
const char *name_fault(enum fault fault);
const char *name_ending(enum ending ending);
/* Returns bytes per second. */
double speed(const struct result *result);
/* Returns UNKNOWN if some bytes may have come by reference from another program's pages. */
uint64_t count_copied(const struct result *result);
/* Prints @bytes in a binary unit, with three significant digits. */
void print_amount(FILE *file, double bytes);
/* Prints a comma, the percentage, and @name. */
void print_share(FILE *file, uint64_t part, uint64_t whole, const char *name);
void print_result(const struct result *result);
void print_verdict(const struct description *description, const struct verdict *verdict);

/* json.c */
void print_result_as_json(const struct result *result);
void print_verdicts_as_json(const struct description *descriptions, const struct verdict *verdicts,
			    int count, bool passed);

#endif
