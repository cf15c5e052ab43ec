#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The unit tests of scripts/yesvm, which are in ../yesvm. None of them needs QEMU.
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"

for file in tests/scripts/yesvm/test_*.py; do
	succeeds "$(basename "$file" .py)" "scripts/python -m unittest discover -s ${file%/*} -p ${file##*/}"
done
finish
