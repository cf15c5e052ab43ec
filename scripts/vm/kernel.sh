# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Provide a guest's kernel, its headers, and a compiler that suits them.

declare -A triplet=([arm64]=aarch64-linux-gnu [i386]=i686-linux-gnu)

# unpack_kernel: into the working directory. Reads $suite, $package and $arch.
unpack_kernel() {
	local names kbuild

	say "Fetching linux-image-$package from $suite"
	use_suite "$suite" "$arch"
	names=$(with_dependencies linux-{image,headers}-"$package")
	kbuild=$(grep '^linux-kbuild-' <<<"$names")
	# shellcheck disable=SC2046
	unpack $(grep -E '^linux-(base|binary|image|headers)-[0-9]' <<<"$names")
	# kbuild's own programs run on the host.
	use_suite "$suite" amd64
	unpack "$kbuild"

	ln -s "$(find . -type f -name 'vmlinuz*')" vmlinuz
	ln -s "$(dirname usr/src/*/Module.symvers)" headers
	sed -i -E "s|([ =])/usr/src/|\1$PWD/usr/src/|" headers/Makefile
}

# unpack_toolchain: into the working directory. Reads $suite.
unpack_toolchain() {
	say "Fetching the compiler of $suite"
	use_suite "${suite%-backports}" amd64
	# shellcheck disable=SC2046
	unpack $(with_dependencies bash coreutils dash diffutils findutils gawk gcc grep \
		dwarves libdw1 libelf1 make sed)
	ln -s gawk usr/bin/awk
}

# choose_tree: as choose_kernel, for $KERNEL_TREE. It makes that absolute, and moves any @REVISION
# from it to $tree_revision.
choose_tree() {
	local whole=${KERNEL_TREE/#\~/$HOME} name

	[[ ! ${KERNEL:-}${KERNEL_IMAGE:-} ]] || die "give only one of KERNEL, KERNEL_IMAGE and KERNEL_TREE"
	# A folder's name and a revision's may both hold an @.
	KERNEL_TREE=$whole tree_revision=
	while [[ ! -d $KERNEL_TREE && $KERNEL_TREE == ?*@* ]]; do
		KERNEL_TREE=${KERNEL_TREE%@*}
	done
	name=${whole:${#KERNEL_TREE}+1}
	[[ -f $KERNEL_TREE/Kconfig && -d $KERNEL_TREE/arch/x86 ]] ||
		die "'$KERNEL_TREE' is not a Linux source tree"
	[[ $whole == "$KERNEL_TREE" ]] ||
		tree_revision=$(git -C "$KERNEL_TREE" rev-parse -q --verify --end-of-options \
			"$name^{commit}") || die "'$KERNEL_TREE' has no revision '$name'"
	KERNEL_TREE=$(realpath -- "$KERNEL_TREE")
	name=${KERNEL_TREE##*/}
	kernel=tree-${name//[^a-zA-Z0-9._-]/-} suite=tree package=tree arch=amd64 programs=amd64
}

# choose_kernel: reads $KERNEL, $KERNEL_TREE and $KERNEL_IMAGE.
# Sets $kernel, and from its row in ./kernels, $suite, $package, $arch and $programs.
choose_kernel() {
	local row

	[[ $(uname -m) == x86_64 ]] || die "the guests need an x86-64 host"
	if [[ ${KERNEL_TREE:-} ]]; then
		choose_tree
		return
	fi
	[[ ! ${KERNEL_CONFIG:-}${KASAN:-}${GDB:-} || ${GUEST_NAME:-} == compare-* ]] ||
		die "KERNEL_CONFIG, KASAN and GDB need KERNEL_TREE"
	if [[ ${KERNEL_IMAGE:-} || ! $host_suite ]]; then
		kernel=${KERNEL:-own}
	elif [[ $host_suite == bookworm ]]; then
		kernel=${KERNEL:-6.12}
	else
		kernel=${KERNEL:-stock}
	fi
	case $kernel in
	own) row="own own own amd64 amd64" ;;
	stock) row="stock $host_suite amd64 amd64 amd64" ;;
	*) row=$(awk -v name="$kernel" '$1 "" == name' "$vm/kernels") ;;
	esac
	[[ $row ]] || die "no kernel '$kernel'; choose from: own stock $(kernel_names | xargs)"
	read -r _ suite package arch programs <<<"$row"
}

# kernel_names: prints them.
kernel_names() {
	awk '!/^#/ { print $1 }' "$vm/kernels"
}

# provide_kernel: reads what choose_kernel sets. Sets $image, $headers and $module_root, and the
# arrays with which modules are built: "${toolchain[@]}" make "${kbuild_flags[@]}".
provide_kernel() {
	local folder=kernels/$suite-$package fragments=("$vm"/config/{base,"$package"})

	toolchain=()
	# Type information for BPF would need pahole, and no test uses it.
	kbuild_flags=(CONFIG_DEBUG_INFO_BTF_MODULES=)
	module_root=
	case $suite in
	tree)
		build_tree
		return
		;;
	own)
		module_root=/
		image=${KERNEL_IMAGE:-/lib/modules/$(uname -r)/vmlinuz}
		[[ ${KERNEL_IMAGE:-} || -e $image ]] || image=/boot/vmlinuz-$(uname -r)
		headers=$(realpath -m "${KDIR:-/lib/modules/$(uname -r)/build}")
		[[ -r $image ]] || die "cannot read $image; set KERNEL_IMAGE to a kernel image"
		[[ -d $headers ]] || die "no headers in $headers; set KDIR to those of $image"
		return
		;;
	source)
		need_kernel_tools
		if [[ $package == clang ]]; then
			need clang ld.lld=lld llvm-ar=llvm
			kbuild_flags+=(LLVM=1)
		fi
		# A change of configuration makes another kernel.
		[[ ! $(wanted_modules) ]] || fragments+=("$vm/config/modules")
		folder+=-$(cat "${fragments[@]}" | sha256sum | cut -c-8)
		module_root=$cache/$folder
		cached source unpack_linux_source
		cached "$folder" compile_kernel "${fragments[@]}"
		[[ $package != debug ]] || kbuild_flags+=(GCOV_PROFILE=y)
		;;
	"$host_suite")
		need /usr/lib/x86_64-linux-gnu/libelf.so.1=libelf-dev
		cached "$folder" unpack_kernel
		;;
	*)
		need bwrap=bubblewrap
		cached "$folder" unpack_kernel
		cached "toolchains/$suite" unpack_toolchain
		toolchain=(bwrap --bind "$cache/toolchains/$suite" / --dev /dev --tmpfs /tmp
			--ro-bind /proc /proc --bind "$cache" "$cache" --bind "$top" "$top"
			--setenv LC_ALL C --unsetenv LANG)
		;;
	esac
	[[ $arch == amd64 ]] || kbuild_flags+=("CROSS_COMPILE=${triplet[$arch]}-")
	image=$cache/$folder/vmlinuz
	headers=$(realpath "$cache/$folder/headers")
	: "${module_root:=$cache/modules/$(kernel_release)}"
}
