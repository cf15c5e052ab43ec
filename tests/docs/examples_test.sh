#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The examples in the docs run as written, and print what the docs show.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
# shellcheck source=tests/docs/folder.sh
. "$tests/folder.sh"

# Times never repeat. Sizes do, given the page size and the tools of the docs.
figures='[0-9]+\.[0-9]+'
if [[ $(awk '/KernelPageSize/ { print $2; exit }' /proc/self/smaps) != 4 ||
	$(cat --version) != *") 9.1"$'\n'* ]]; then
	figures='[0-9.]+'
fi
mask="sed -E 's/[0-9.]+ .iB(.s| intact)/N\1/g; s/far as .*/far as N/; s/$figures/N/g; s/ +\$//'"

for doc in README.md docs/*.md; do
	awk -v to="$scratch/${doc##*/}" '
		/^```/ { file = $0 == "```console" ? to ":" NR : ""; next }
		file { print >file }' "$doc"
done
grep -h '^\.Dl ' userspace/*/{fastyes,yesfeed,yescheck}.1 docs/yesdev.4 | cut -c5- >"$scratch/manual"
# The compiled examples are in build/, or at the top of an installed collection.
PATH=$PWD/build:$PWD:$PATH
enter_example_folder "$PWD" "$scratch"

for block in *.md:*; do
	expect "$block" "$(sed '/^\$ /d' "$block" | eval "$mask")" \
		"{ $(sed -n 's/^\$ //p' "$block")"$'\n'"} 2>&1 | $mask"
done
expect manuals '0 1048576' 'sh -e manual >/dev/null; echo $? $(wc -c <known)'
expect c_program_of_the_guide abcabcabc 'repeat abc | cat'
expect c_program_of_the_manual $'hello\nhello\nhello' manual_example
finish
