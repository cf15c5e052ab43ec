# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# The whole jobs that yesbench times, which it has built in. Each fails unless it got the job right.
# $0 is the producer's path, $1 the job, $YES our yes, and $DIALOGUES the text of jobs.exp.

export ask='for ((i = 0; i < AMOUNT; i++)); do read -p "Step $i? " a; [[ $a == y ]] || exit 1; done'
flood='"$YES" the quick brown fox jumps over the lazy dog | head -c ${AMOUNT}MB'
relay=(dd bs=128K status=none)
fio=("$0" --name=file --filename=file "--size=${AMOUNT}G" --bs=128k --rw=write --fallocate=none
	--verify=crc32c)
export GNUPGHOME=$PWD

by_expect() { expect -c "$DIALOGUES" -c "$1; exit [lindex [wait] 3]"; }
has_package() { grep -c -e demo -e 2.0.0 -e small -e Ada package.json | grep -x 4; }
feed() { "${YES%/*}/yesfeed" --bytes "${AMOUNT}G"; }
unchecked() { "${relay[@]}" iflag=fullblock,count_bytes "count=${AMOUNT}G" < <("$YES"); }

questions_yesfeed() { "$0" --yes -- bash -c "$ask"; }
questions_expect() { by_expect questions; }

npm_yesfeed() {
	"$0" --when name:=demo --when version:=2.0.0 --when author:=Ada \
		--when 'description:=a small one' --line '' -- npm init && has_package
}
npm_expect() { by_expect npm && has_package; }

# This setup is not timed. It starts the agent, as a desktop would, and lets it calibrate its hash.
start_agent() {
	echo "pinentry-program $(type -P pinentry-curses)" >gpg-agent.conf
	gpg -q --batch --passphrase first -c -o first.gpg gpg-agent.conf && : >plain
}
pinentry_yesfeed() { TERM=xterm "$0" --when 'Passphrase=a long one, 42' -- gpg -c plain; }
pinentry_expect() { TERM=xterm by_expect pinentry; }

flood_yesfeed() { exec "$0" --yes -- sh -c "$flood"; }
flood_script() { SHELL=/bin/sh exec "$0" -qec "$flood" /dev/null </dev/null; }

relay_yescheck() { "$0" --bytes "${AMOUNT}G" -- "${relay[@]}"; }
relay_to_null() { unchecked; }
relay_to_pipe() { unchecked | pv -q; }

tapped() { feed | "$0" --tap 2>/dev/null | pv -q; }
untapped() { feed | pv -q; }

write_yescheck() { "$0" --emit --seed 1 --bytes "${AMOUNT}G" >file; }
write_fio() { "${fio[@]}" --do_verify=0; }
verify_yescheck() { "$0" --verify --seed 1 --bytes "${AMOUNT}G" <file; }
verify_fio() { "${fio[@]}" --verify_only; }

# A peer needs head to cut its stream to an exact amount, and then dies of SIGPIPE.
exact_yesfeed() { (($("$0" --bytes "${AMOUNT}G" | wc -c) == AMOUNT << 30)); }
exact_peer() { (($( (exec -a yes "$0") | head -c "${AMOUNT}G" | wc -c) == AMOUNT << 30)); }

"$1"
