/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The beside-* rows: a discarding reader is timed while idle users of the device hold its buffers.
 */
#ifndef BENCH_NEIGHBOURS_H
#define BENCH_NEIGHBOURS_H

#include "bench/row.h"

bool can_send_the_device(const struct row *row);
void sample_beside_clients(struct run *run);
void sample_beside_pinned_pages(struct run *run);
void sample_beside_paused(struct run *run);

#endif
