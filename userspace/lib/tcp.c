// SPDX-License-Identifier: GPL-2.0-only
/* A TCP pair on which writes are short. */
#include "tcp.h"

bool make_tcp_pair(int ends[2], int buffer_size)
{
	struct tcp_options options = { .send_buffer = buffer_size, .receive_buffer = buffer_size };

	if (buffer_size)
		options.segment_size = ODD_SEGMENT_SIZE;
	return make_tcp_pair_with(ends, options);
}
