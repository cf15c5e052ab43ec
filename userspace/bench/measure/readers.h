/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rows whose reader is yesbench itself. It discards, copies or verifies the bytes of a pipe, a
 * socket or a terminal.
 */
#ifndef BENCH_READERS_H
#define BENCH_READERS_H

#include "bench/row.h"

void sample_discarding(struct run *run);
void sample_copying(struct run *run);
void sample_verifying(struct run *run);
void sample_sink(struct run *run);
void sample_socket(struct run *run);
void sample_datagram(struct run *run);
void sample_terminal(struct run *run);
void sample_fixed_pipe(struct run *run);
void sample_tcp(struct run *run);
void sample_relay(struct run *run);
void sample_filter(struct run *run);
bool has_loopback(const struct row *row);
bool has_terminals(const struct row *row);
void verify_file(struct run *run, int file, uint64_t size);

#endif
