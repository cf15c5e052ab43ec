#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the manual quotes agrees with its source: figures, constants, listings, messages and links.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"

# Prints a C file that compiles only if the numbers in yesdev(4) are those of yesdev.h.
print_assertions() {
	printf '#include <%s>\n' stddef.h yesdev.h
	sed -nE -e 's/^\.It Dv (\w+) Ta (\w+) .*/_Static_assert(\1 == \2, "\1");/p' \
		-e 's/.* (\w+);\s+\/\* offset ([0-9]+).*/_Static_assert(OFFSET(\1) == \2, "\1");/p' \
		-e 's/^The structure has ([0-9]+) bytes.*/_Static_assert(SIZE == \1, "size");/p' \
		docs/yesdev.4
	sed -nE 's/^(YESDEV_\w+) = (\w+)$/_Static_assert(\1 == \2, "\1 in repeat.py");/p' \
		examples/repeat.py
}

# Prints each constant and field of yesdev.h for which yesdev(4) gives no number.
print_undocumented_names() {
	local name

	sed -nE -e 's/^#define (YESDEV_\w+)\s+[0-9_].*/\1/p' -e 's/^\t__\w+ (\w+);/\1/p' yesdev.h |
		while read -r name; do
			grep -qE "^\.It Dv $name Ta | $name;\s+/\* offset " docs/yesdev.4 || echo "$name"
		done
}

# print_listing LANGUAGE: the guide's block of code in that language.
print_listing() {
	sed -n '/^```'"$1"'$/,/^```$/{/^```/!p}' docs/device.md
}

# Prints each part of a message in troubleshooting.md that no program or script contains.
print_unknown_messages() {
	local parts part

	parts=$(sed -nE 's/^\| `([^`]+)` \|.*/\1/p' docs/troubleshooting.md | sed 's/ \.\.\. /\n/g')
	while read -r part; do
		grep -rqIF --exclude='*.1' -e "${part:-(the page quotes no message)}" userspace scripts ||
			echo "$part"
	done <<<"$parts"
}

# print_anchors PAGE: the names by which a link can refer to the page's headings.
print_anchors() {
	sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

print_broken_links() {
	local page link file

	for page in README.md docs/*.md; do
		grep -oP '\]\(\K(?!https?:)[^)]+' "$page" | while read -r link; do
			file=$(dirname "$page")/${link%%#*}
			[[ $link != '#'* ]] || file=$page
			if [[ ! -e $file ]]; then
				echo "$page: $link"
			elif [[ $link == *'#'* ]] && ! print_anchors "$file" | grep -qxF "${link#*#}"; then
				echo "$page: $link"
			fi
		done
	done
}

export -f print_{assertions,undocumented_names,listing,unknown_messages,anchors,broken_links}

# If this fails, run "make charts".
expect figures_are_those_of_the_saved_results '' \
	'cp README.md docs/performance.md "$scratch"
	scripts/python scripts/write_figures.py docs/charts "$scratch"/{README,performance}.md
	diff README.md "$scratch"; diff docs/performance.md "$scratch"'
expect missing_result_is_named \
	'write_figures.py: host.json has no result for gnu-9.11 on the row splice-pv-1' \
	'top=$PWD; cp README.md docs/charts/guest.json "$scratch"; cd "$scratch"
	sed "s/splice-pv-1/other/" "$top/docs/charts/host.json" >host.json
	"$top/scripts/python" "$top/scripts/write_figures.py" . README.md'
expect numbers_are_those_of_the_header '' \
	'print_assertions | cc -fsyntax-only -I. -D"SIZE=sizeof(struct yesdev_config)" \
		-D"OFFSET(field)=offsetof(struct yesdev_config, field)" -x c -'
expect every_constant_and_field_has_its_number '' print_undocumented_names
expect c_listing_is_the_example '' 'print_listing c | diff - <(tail -n +3 examples/repeat.c)'
expect python_listing_is_the_example '' \
	'print_listing python | diff - <(tail -n +4 examples/repeat.py)'
expect quoted_messages_exist '' print_unknown_messages
expect links_lead_somewhere '' print_broken_links
finish
