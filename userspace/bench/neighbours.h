/* SPDX-License-Identifier: GPL-2.0-only */
/* A discarding reader, beside other users of the device who hold its buffers and do nothing. */
#ifndef BENCH_NEIGHBOURS_H
#define BENCH_NEIGHBOURS_H

#include "row.h"

bool can_send_the_device(const struct row *row);
void probe_beside_clients(struct run *run);
void probe_beside_bytes(struct run *run);
void probe_beside_paused(struct run *run);

#endif
