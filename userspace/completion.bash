# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for yesbench, yescheck and yesfeed. Each program names its own options, and its
# trials or rows.

# _yesdev_names PROGRAM TEXT: completes the last name in a list that has commas.
_yesdev_names() {
	local last=${2##*,}

	mapfile -t COMPREPLY < <(compgen -P "${2%"$last"}" -W "$("$1" --list)" -- "$last")
}

_yesdev() {
	local program=${1/#\~/$HOME} word=$2 option=$3 i

	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		# What follows is another command, and its arguments are left to the default.
		((i + 1 == COMP_CWORD)) || return
		# Only then does a folder get a slash, and not a space.
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	done
	# Bash makes a word of the '=' in --option=value.
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $word != = ]] || word=
	if [[ $option == --rows || $option == --skip ||
		($option == --trials && ${COMP_WORDS[*]:COMP_CWORD - 1:2} == *=*) ]]; then
		_yesdev_names "$program" "$word"
	elif [[ $word == -* ]]; then
		mapfile -t COMPREPLY < <(compgen -W "$("$program" --help |
			grep -E '^  +--' | grep -oE -- '--[a-z-]+' | sort -u)" -- "$word")
	fi
}

complete -o default -F _yesdev yesbench yescheck yesfeed
