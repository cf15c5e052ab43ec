/* SPDX-License-Identifier: GPL-2.0-only */
/* Outputs that this program reads itself. */
#ifndef BENCH_READERS_H
#define BENCH_READERS_H

#include "row.h"

void probe_discarding(struct run *run);
void probe_copying(struct run *run);
void probe_verifying(struct run *run);
void probe_sink(struct run *run);
void probe_socket(struct run *run);
void probe_datagram(struct run *run);
void probe_terminal(struct run *run);
void probe_fixed_pipe(struct run *run);
void probe_tcp(struct run *run);
void probe_relay(struct run *run);
void probe_filter(struct run *run);
bool has_loopback(const struct row *row);
bool has_terminals(const struct row *row);
void verify_file(struct run *run, int file, uint64_t size);

#endif
