# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Where the examples in the docs run: in "make shell", and in the test of them.

# put_programs_on_path TOP FOLDER: puts the programs of the tree TOP first in $PATH, and FOLDER last.
put_programs_on_path() {
	mkdir -p "$2/.bin"
	ln -s "$1/userspace/yes" "$2/.bin/fastyes"
	PATH=$1/userspace:$2/.bin:$PATH:$2
}

# enter_example_folder TOP FOLDER: furnish FOLDER from the tree TOP, and go there. Sets $PATH.
enter_example_folder() {
	put_programs_on_path "$1" "$2"
	cp -rn "$1/examples" "$1/examples/installer" "$2"
	cd "$2" || return
}
