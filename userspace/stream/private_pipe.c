// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "lib/io.h"
#include "private_pipe.h"

bool open_private_pipe(struct private_pipe *pipe, size_t slots)
{
	int ends[2];

	*pipe = (struct private_pipe){};
	if (pipe2(ends, O_CLOEXEC))
		return false;
	pipe->read_end = ends[0];
	pipe->write_end = ends[1];
	pipe->slots = grow_pipe(pipe->write_end, slots);
	return true;
}

void close_private_pipe(struct private_pipe *pipe)
{
	if (!pipe->slots)
		return;
	close(pipe->read_end);
	close(pipe->write_end);
	pipe->slots = 0;
}
