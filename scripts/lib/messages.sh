# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every script says, and how.

# say TEXT...
say() {
	printf '==> %s\n' "$*" >&2
}

# quietly COMMAND...: what it prints is shown only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# die CAUSE [ADVICE]...: speaks as $speaker, or else as the script.
die() {
	printf '%s: %s\n' "${speaker:-${0##*/}}" "$1" >&2
	shift
	(($# == 0)) || printf '  %s\n' "$@" >&2
	exit 1
}
