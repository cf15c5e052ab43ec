/* SPDX-License-Identifier: GPL-2.0-only */
/* Ending a round, with what was found and the calls that led to it. */
#ifndef FAULTS_H
#define FAULTS_H

#include "chain.h"

const char *name_place(const struct place *place);
/* Adds to the finding the last call of @leg, or if that is NULL, the last of each that mattered. */
void add_calls(const struct leg *leg);
noreturn void fault(const struct leg *leg, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* This shows each call that carried the byte. */
noreturn void fault_at(off_t position, const char *what);
noreturn void end_without(const char *what);
/* Returns @result, unless it is negative. That is a fault. */
ssize_t must(ssize_t result, const char *call);

#endif
