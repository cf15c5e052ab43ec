# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Boot a guest, and judge how it ended.

# QEMU 7.2 reads a guest's code before it locks the page. So if one CPU patches the kernel while
# another first runs that code, the patch's breakpoint can stay, and the guest dies of "Oops: int3".
# Most patching is at boot, so a guest boots on one CPU, and its init starts the second.
# one_cpu: for a guest that patches its kernel often, and tests no race of ours.
one_cpu() {
	guest_cpus=1
}
guest_cpus=${GUEST_CPUS:-2}

# has_kvm: some hosts offer /dev/kvm without the CPU's support, and guests hang there.
has_kvm() {
	[[ ! ${GUEST_EMULATE:-} && -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo
}

# count_instructions: the guest is emulated, and its clock counts them, so a busy host cannot disturb
# its figures. That holds only with one CPU.
count_instructions() {
	one_cpu
	GUEST_EMULATE=1 emulation=(-accel tcg -icount "shift=0,sleep=off")
}
emulation=(-accel tcg)

# died_of_qemu LOG: of that race, before our module was loaded, which would have tainted the kernel.
died_of_qemu() {
	((guest_cpus > 1)) && grep -am1 -A1 -E '(Oops|int3): ' "$1" | tr '\n' ' ' |
		grep -q 'int3: .*Not tainted'
}

# run_qemu COMMAND...: reads $work, $GUEST_SECONDS and $GUEST_SHELL.
run_qemu() {
	local limit=${GUEST_SECONDS:-1800} status=0
	local console=(-serial chardev:console -chardev
		"stdio,id=console,signal=off,logfile=${work//,/,,}/console.log")

	if [[ ${GDB:-} ]]; then
		say "The guest waits for:  gdb $work/vmlinux -ex 'target remote $work/gdb'"
		set -- "$@" -S -gdb "unix:${work//,/,,}/gdb,server=on,wait=off"
		limit=0
	fi
	if [[ ${GUEST_SHELL:-} ]]; then
		"$@" "${console[@]}" || status=$?
	else
		timeout --foreground "$limit" "$@" "${console[@]}" </dev/null |
			sed -u 's/\r$//' || status=$?
	fi
	((status != 124)) || die "the guest hung: it was stopped after $limit seconds"
	((status == 0)) || die "QEMU failed with status $status"
}

# boot IMAGE KERNEL_ARGUMENTS [QEMU_OPTION]...
# The guest sends a tar of its /out over the second serial port, and that lands
# in $work/out. Returns the status in it; a guest that sends none has failed.
# Reads $kernel, $arch, $work, $GUEST_SECONDS, $GUEST_MEMORY, $GUEST_ARGUMENTS for its kernel,
# and $GUEST_SHELL, which gives the guest our terminal.
boot() {
	local image=$1 arguments="$2 ${GUEST_ARGUMENTS:-}" qemu
	shift 2

	if [[ $arch == arm64 ]]; then
		need qemu-system-aarch64=qemu-system-arm
		qemu=(qemu-system-aarch64 -M virt "${emulation[@]}" -cpu neoverse-n1
			-device "pci-serial,chardev=out")
		arguments+=" console=ttyAMA0 YESDEV_PORT=/dev/ttyS0"
	else
		need qemu-system-x86_64=qemu-system-x86
		# x86-64-v2, which the host's programs may need. With "-cpu max" the kernel picks
		# string copies that are emulated byte by byte. Without RDRAND it patches its random
		# code after the boot, as the first getrandom() wakes, which invites that int3.
		qemu=(qemu-system-x86_64 "${emulation[@]}"
			-cpu "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand")
		! has_kvm || qemu=(qemu-system-x86_64 -accel kvm -cpu host)
		qemu+=(-device "isa-serial,chardev=out,index=1")
		# It would also patch its interrupts as the second CPU starts, and its clock if a busy
		# host made that look wrong.
		arguments+=" no_ipi_broadcast=1 tsc=reliable console=ttyS0 YESDEV_PORT=/dev/ttyS1"
	fi

	say "Booting $kernel"
	rm -rf "$work/out"
	mkdir "$work/out"
	qemu+=(-nodefaults -display none -no-reboot -smp "$guest_cpus" -m "${GUEST_MEMORY:-2G}"
		-kernel "$image" -chardev "file,id=out,path=${work//,/,,}/out.tar"
		-append "quiet maxcpus=1 panic=-1 oops=panic panic_on_warn=1 $arguments" "$@")
	run_qemu "${qemu[@]}"
	if died_of_qemu "$work/console.log"; then
		say "QEMU's own race killed the guest before yesdev was loaded, so it is booting again"
		run_qemu "${qemu[@]}"
	fi
	if ! tar -xmf "$work/out.tar" -C "$work/out" 2>/dev/null || [[ ! -s $work/out/status ]]; then
		die "the guest died before it sent a status"
	fi
	echo "$kernel: Linux $(<"$work/out/release")" >>"$top/build/booted"
	return "$(<"$work/out/status")"
}
