# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Functions that print progress and error messages, for the shell scripts.

# say TEXT...: prints a progress message to standard error.
say() {
	printf '==> %s\n' "$*" >&2
}

# quietly COMMAND...: runs COMMAND, and shows its output only if it fails.
quietly() {
	local output

	if ! output=$("$@" 2>&1); then
		echo "$output" >&2
		return 1
	fi
}

# die CAUSE [ADVICE]...: prints an error, and exits with status 1. The first line starts with
# $message_prefix, or by default with the script's name. Each ADVICE is a further line.
die() {
	printf '%s: %s\n' "${message_prefix:-${0##*/}}" "$1" >&2
	shift
	(($# == 0)) || printf '  %s\n' "$@" >&2
	exit 1
}
