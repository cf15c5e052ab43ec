# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Build a kernel from source: Debian's, or a tree of the user's.

# need_kernel_tools: installs them.
need_kernel_tools() {
	need bc bison flex /usr/include/libelf.h=libelf-dev depmod=kmod
}

# kernel_make TREE FOLDER ARGUMENT...: builds in FOLDER. Reads $kbuild_flags.
kernel_make() {
	PYTHONDONTWRITEBYTECODE=1 make -s -C "$1" O="$2" -j"$(nproc)" "${kbuild_flags[@]}" "${@:3}"
}

# configure_kernel TREE FOLDER: tinyconfig, and on top of it the settings in FOLDER/wanted.
configure_kernel() {
	quietly kernel_make "$1" "$2" tinyconfig
	(cd "$2" && quietly "$1/scripts/kconfig/merge_config.sh" -m .config wanted)
	kernel_make "$1" "$2" olddefconfig
}

# check_settings FOLDER: dies unless its kernel has each setting on standard input.
check_settings() {
	local name value lost=()

	while IFS='=' read -r name value; do
		[[ $(sed -n "s/^$name=//p" "$1/.config" | grep . || echo n) == "$value" ]] ||
			lost+=("$name=$value")
	done < <(sed -nE 's/^# (CONFIG_\w+) is not set$/\1=n/; /^CONFIG_\w+=/p')
	((${#lost[@]} == 0)) || die "the kernel's configuration dropped: ${lost[*]}" \
		"Each is unknown to this kernel, or depends on another setting."
}

# compile_kernel FRAGMENT...: Debian's source, in the working directory.
compile_kernel() {
	say "Building the $package kernel, which takes some minutes"
	mkdir linux out
	tar -xf "$cache/source/linux.tar.xz" -C linux --strip-components=1
	cat "$@" >out/wanted
	configure_kernel "$PWD/linux" "$PWD/out"
	grep ^CONFIG out/wanted | check_settings out
	kernel_make linux "$PWD/out" bzImage modules
	kernel_make linux "$PWD/out" modules_install INSTALL_MOD_PATH="$PWD"
	kernel_make linux "$PWD/out" run-command \
		KBUILD_RUN_COMMAND="$PWD/linux/scripts/package/install-extmod-build $PWD/headers"
	cp out/.config headers
	cp out/arch/x86/boot/bzImage vmlinuz
	rm -rf linux out
}

# read_fragment: prints $KERNEL_CONFIG, however its editor saved it, or dies at a bad line.
read_fragment() {
	local file=${KERNEL_CONFIG/#\~/$HOME} text bad

	[[ -f $file && -r $file ]] || die "cannot read KERNEL_CONFIG, '$file'"
	! LC_ALL=C grep -qaP '\x00' "$file" || die "'$file' is not plain text; save it as UTF-8"
	text=$(tr '\r' '\n' <"$file" | LC_ALL=C sed -E 's/^\xef\xbb\xbf//; s/^\s+|\s+$//g')
	if bad=$(LC_ALL=C grep -avm1 -E '^(#|$|CONFIG_\w+=\S)' <<<"$text"); then
		die "'$file' has a line that is not CONFIG_NAME=VALUE: $bad"
	fi
	echo "$text"
}

# list_ignored EMPTY_REPOSITORY: prints the files that git ignores in $KERNEL_TREE, as patterns for
# rsync that each end in a NUL. rsync cannot read a .gitignore itself, because it does not know that
# a rule with "!" keeps a file. The repository is made and used if the tree has none.
list_ignored() {
	local repository=$KERNEL_TREE/.git

	if [[ ! -e $repository ]]; then
		repository=$1
		git init -q --bare "$repository"
	fi
	# The .gitignore of Debian's source names everything at the top, so that is overruled.
	git -C "$KERNEL_TREE" --git-dir="$repository" --work-tree=. -c core.fsmonitor=false \
		ls-files -z --others --ignored --directory --exclude-per-directory=.gitignore \
		--exclude='!/'{'*/',Kbuild,Kconfig,Makefile} | sed -z 's|^|- /|'
}

# copy_sources FOLDER: reads $KERNEL_TREE and $tree_revision. kbuild's O= refuses a tree that has
# been built in, so a copy is built. A file that is the same keeps its time, and is not built again.
copy_sources() {
	if [[ ! $tree_revision ]]; then
		list_ignored "$1.git" >"$1.ignored"
		# Some trees have no .gitignore, so the main products of a build are named here too.
		rsync -rlpc --delete --exclude={'/.*','*.o','.*.cmd',/include/config,include/generated} \
			--from0 --exclude-from="$1.ignored" "$KERNEL_TREE/" "$1"
		return
	fi
	local git=(env "GIT_INDEX_FILE=$1.index" git -C "$1" --work-tree=. -c core.splitIndex=false
		-c core.sparseCheckout=false -c core.fsmonitor=false
		"--git-dir=$(git -C "$KERNEL_TREE" rev-parse --absolute-git-dir)")

	"${git[@]}" read-tree --reset "$tree_revision"
	"${git[@]}" update-index -q --refresh
	"${git[@]}" checkout-index -afu
	"${git[@]}" clean -fdxq
}

# build_tree: reads $KERNEL_TREE, $KERNEL_CONFIG, $KASAN and $GDB. Sets $image, $headers and
# $module_root. Every revision of a tree shares one build, so $tree_lock holds it until pack.
build_tree() {
	local fragment='' fragments=("$vm"/config/{base,modules,tree}) folder wanted

	[[ ! ${KERNEL_CONFIG:-} ]] || fragment=$(read_fragment)
	[[ ! ${KASAN:-} ]] || fragments+=("$vm/config/kasan")
	[[ ! ${GDB:-} ]] || fragments+=("$vm/config/gdb")
	need_kernel_tools
	need git
	folder=$cache/trees/$kernel-$(sha256sum <<<"$KERNEL_TREE" | cut -c-8)
	headers=$folder/out${KASAN:+-kasan}${GDB:+-gdb}
	image=$headers/arch/x86/boot/bzImage module_root=$headers/installed
	wanted=$(cat "${fragments[@]}" - <<<"$fragment")
	mkdir -p "$headers" "$folder/linux"
	exec {tree_lock}>"$folder.lock"
	flock "$tree_lock"
	say "Building $KERNEL_TREE; the first time takes some minutes"
	copy_sources "$folder/linux"
	if [[ $wanted != "$(cat "$headers/configured" 2>/dev/null)" ]]; then
		rm -f "$headers/configured"
		echo "$wanted" >"$headers/wanted"
		configure_kernel "$folder/linux" "$headers"
		# Our own settings come and go with the kernel's version.
		check_settings "$headers" <<<"$fragment"
		[[ ! ${KASAN:-} ]] || printf 'CONFIG_%s=y\n' KASAN PROVE_LOCKING | check_settings "$headers"
		mv "$headers/wanted" "$headers/configured"
	fi
	# With no input, a setting that is new in the tree takes its default.
	kernel_make "$folder/linux" "$headers" bzImage modules </dev/null >&2 ||
		die "$KERNEL_TREE does not build"
	[[ ! $(wanted_modules) ]] || quietly kernel_make "$folder/linux" "$headers" \
		modules_install INSTALL_MOD_PATH="$module_root"
}

# release_tree: keeps what the guest needs of the build, which another run may then change.
release_tree() {
	cp "$image" ${GDB:+"$headers/vmlinux"} "$work"
	image=$work/bzImage
	exec {tree_lock}>&-
	tree_lock=
}
