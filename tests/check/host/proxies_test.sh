#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yescheck on real relays and TCP proxies, on the loopback.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PWD/build/check:$PATH
: "${TAP_JOBS:=8}"

skip=
for relay in tee 'socat - -' 'sh -c "gzip | gunzip"' \
	'node -e "process.stdin.pipe(process.stdout)"'; do
	# Node takes a short write to a file for a whole one.
	[[ $relay != node* ]] || skip=--skip=full-disk
	expect "${relay%% *}_is_sound" 0 "yescheck --trials $skip -- $relay >log; echo \$?
		grep FAILED log"
done
expect pythons_copy_is_not 'non-blocking input   FAILED: ended early: 1501 bytes missing at offset 1500' \
	'yescheck --trials=non-blocking-input python3 -c "import shutil, sys
shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)" | head -n 1'

# proxy NAME REPORT COMMAND: the command gets $front and $back, two ports that no other test uses.
# The warning that socat 1.8 prints on SIGTERM is removed from its output.
proxy() {
	local front=$((20000 + $$ % 70 * 180 + 2 * count))

	expect "$1" "$2" "front=$front back=$((front + 1)) both='--connect $front --listen $((front + 1))'
		in=TCP-LISTEN:\$front,bind=127.0.0.1,reuseaddr,nodelay out=TCP:127.0.0.1:\$back,nodelay
		{ $3; echo \$?; } 2>&1 | sed -E '/W exiting on signal/d; s/intact, .*/intact/; s/'\$front/PORT/"
}

proxy long_finds_a_limit $'long FAILED: to the server\n0' \
	'yescheck --trials=long $both faulty_proxy limit $front $back | sed 1!d | cut -d: -f1,2 | xargs'
proxy spinning_is_noted $'empty input noted\n0' \
	'yescheck --trials=empty-input $both faulty_proxy spin $front $back | cut -d: -f1 | xargs'
proxy both_ways $'2.00 MiB intact\n0' 'yescheck --bytes 1M $both socat -t 99 $in $out'
proxy echo $'1.00 MiB intact\n0' 'yescheck --bytes 1M --connect localhost:$front socat -t 99 $in EXEC:cat'
proxy default_length $'true\n0' 'yescheck --json $both socat -t 99 $in $out | jq .intact'
proxy lossy_echo $'to the echo and back: lost 100 bytes at offset 0\n1' \
	'yescheck --bytes 1M --connect $front socat -t 99 $in "EXEC:tail -c +101"'
proxy half_close_that_closes_all $'1.95 KiB intact\nto the client: the connection was closed, '\
$'where only a half-close was sent\n1' 'yescheck --bytes 1000 $both faulty_proxy half-close $front $back'
proxy half_close_that_is_dropped $'1.95 KiB intact\nto the server: a half-close was not passed on\n1' \
	'yescheck --bytes 1000 $both socat -t 99 $in $out,shut-none'
proxy half_close_can_be_skipped $'1.95 KiB intact\n0' \
	'yescheck --skip=half-close --bytes 1000 $both faulty_proxy half-close $front $back'
proxy nothing $'0 B intact\n0' 'yescheck --bytes 0 $both socat -t 99 $in $out'
proxy seeded $'2.00 MiB intact\n0' 'yescheck --seed 1 --bytes 1M $both socat -t 99 $in $out'
proxy bytes_after_the_end $'to the echo and back: ran on\n0' 'yescheck --bytes 1000 --connect $front \
	socat -t 99 $in "SYSTEM:cat; echo x" | cut -d: -f1,2'
proxy health_check_comes_first $'2.00 MiB intact\n0' \
	'yescheck --bytes 1M $both sh -c "socat -u /dev/null $out; exec socat -t 99 $in $out"'
proxy idle_connection_comes_first $'2.00 MiB intact\n0' 'yescheck --bytes 1M $both \
	sh -c "socat -u $out CREATE:up & until [ -e up ]; do sleep 0.1; done
		exec socat -t 99 $in $out"'
proxy one_direction_waits_for_the_other $'duplex FAILED\n0' 'yescheck --trials=duplex $both \
	python3 -c "import shutil, socket
client = socket.create_server((\"127.0.0.1\", $front)).accept()[0]
server = socket.create_connection((\"127.0.0.1\", $back))
for source, target in (client, server), (server, client):
    shutil.copyfileobj(source.makefile(\"rb\"), target.makefile(\"wb\"))
    target.shutdown(socket.SHUT_WR)" | grep -o "^duplex *FAILED" | xargs'
proxy daemon_is_ended $'2.00 KiB intact\n1' 'yescheck --bytes 1K $both sh -c "socat -t 99 $in,fork $out &"
	socat -u /dev/null TCP:127.0.0.1:$front 2>/dev/null'

# outcomes NAME OUTCOMES COMMAND: OUTCOMES lists every trial that the proxy does not pass.
outcomes() {
	proxy "$1" "$2" "yescheck --trials \$both $3 >log; status=\$?
		sed -nE '/^ |--skip/d; s/ +(FAILED|noted|skipped).*/ \\1/p' log; (exit \$status)"
}
outcomes socat $'late reply noted\nreset noted\n0' 'socat $in,fork $out'
while IFS=: read -r bug report; do
	skip=--skip=long
	[[ $bug != none && ! ${YESDEV_LONG:-} ]] || skip=
	outcomes "only_one_trial_finds_$bug" "${report//, /$'\n'}" "$skip faulty_proxy $bug \$front \$back"
done <<'END'
none:0
crowd:crowd FAILED, 1
serial:crowd noted, 0
half-close:half-close FAILED, late reply skipped, 1
no-shutdown:half-close FAILED, late reply skipped, 1
late-reply:late reply noted, 0
reset:reset noted, 0
more:round trips noted, 0
idle:idle FAILED, 1
zeros:zeros FAILED, 1
swallow:crowd FAILED, 1
turn-away:crowd noted, 0
greeting:greeting FAILED, 1
lazy:greeting noted, 0
half-reply:late reply FAILED, 1
error-on-reset:reset FAILED, 1
END

# verdict NAME TRIAL VERDICT COMMAND: the first line of one trial, with N for each number.
verdict() {
	proxy "$1" "$2 $3"$'\n0' "yescheck --trials='$2' \$both $4 | sed -E '1!d; s/[0-9]+/N/g; s/ +/ /g'"
}
ports='$front $back'
died='FAILED: the proxy did not survive this trial'
clean_end="noted: a server's reset becomes a clean end, so a cut reply looks whole"
verdict swallowed_client crowd 'FAILED: on connection N, to the server: the proxy accepted the bytes, '\
'and never delivered them; ended early: N bytes missing at offset N' "faulty_proxy swallow $ports"
verdict waiting_client_is_cut_short crowd \
	'FAILED: on connection N, to the server: ended early: N bytes missing at offset N' \
	"faulty_proxy serial-and-cut $ports"
verdict lost_greeting greeting 'FAILED: to the client: lost N bytes at offset N' \
	"faulty_proxy greeting $ports"
verdict abort_on_reset reset "$died; the command failed: Aborted" "faulty_proxy abort-on-reset $ports"
verdict sigpipe_after_a_clients_reset reset "$died; the command failed: Broken pipe" \
	"faulty_proxy sigpipe $ports"
verdict status_0_on_reset reset "$died" "faulty_proxy exit-on-reset $ports"
verdict daemon_dies_on_reset reset "$died" "sh -c \"faulty_proxy error-on-reset $ports &\""
verdict single_connection_may_end_in_an_error reset "$clean_end" \
	"env ONCE=1 faulty_proxy error-on-reset $ports"
verdict single_connection_may_not_abort reset "$died; the command failed: Aborted" \
	"env ONCE=1 faulty_proxy abort-on-reset $ports"
verdict single_connection_is_no_crowd crowd \
	'noted: it did not serve eight connections at once, so clients wait or fail' 'socat $in $out'
verdict death_at_a_late_reply 'late reply' "$died; the command failed: exit status N" \
	"faulty_proxy error-on-late-reply $ports"
verdict swallowed_late_reply 'late reply' \
	'FAILED: to the client: ended early: N bytes missing at offset N' \
	"faulty_proxy no-late-reply $ports"
verdict reset_admits_a_cut_reply 'late reply' \
	'noted: a client that ends its half loses a reply that takes three seconds' \
	"faulty_proxy half-reply-and-reset $ports"
proxy long_line_through_an_echo $'long lines FAILED, at a line of 65537 bytes\n0' \
	'yescheck --trials=long-lines --connect $front socat -t 99 $in "EXEC:faulty long-line" |
	sed "1!d; s/:.*//" | xargs'
proxy inherited_child_is_left_alone $'2.00 KiB intact\nfinished\n0' \
	'(exec yescheck --bytes 1K $both faulty_proxy none $front $back > >(tee log; echo finished)) | cat'
# The proxy raises its limit again, so only yescheck can run out. Both statuses must occur.
# A proxy whose yescheck has failed gets a signal, so the test waits until it has stopped listening.
for options in --bytes=1K --trials=crowd,greeting,reset; do
	proxy "lack_of_descriptors_with_${options//[-=,]/_}" $'0 125\n0' 'for limit in {4..48} 64; do
		(ulimit -Sn $limit; exec yescheck '$options' $both sh -c "ulimit -Sn 1000
			exec faulty_proxy none $front $back") &>log
		status=$?; ((status == 0)) || grep -q "$emfile" log || cat log
		for _ in {1..50}; do
			grep -q "$(printf ":%04X 0*:0000 0A" $front)" /proc/net/tcp || break; sleep 0.1
		done
		echo $status; done | sort -u | xargs'
done
proxy slow_connection_hides_nothing $'reset noted\n0' 'SLOW=1 yescheck --trials=reset $both \
	faulty_proxy reset $front $back | cut -d: -f1 | xargs'
proxy slow_connection_needs_no_half_close $'2.00 KiB intact\n0' \
	'SLOW=1 yescheck --skip=half-close --bytes 1K $both faulty_proxy half-close $front $back'
proxy crash_at_the_end $'the command failed: Segmentation fault\n1' \
	'yescheck --skip=half-close --bytes 1K $both faulty_proxy crash $front $back'
proxy no_proxy_at_all \
	$'yescheck: there is no proxy between the --connect and --listen ports\n125' \
	'yescheck --connect $front --listen $front'
proxy crowd_says_whose_bytes_came $'1\n0' 'yescheck --trials=crowd $both faulty_proxy crowd $front $back |
	grep -c "on connection [1-8], .* from connection [1-8]"'
proxy crowd_through_an_echo $'crowd                passed\n0' \
	'yescheck --trials=crowd --connect $front socat -t 99 $in,fork EXEC:cat'
proxy socket_error_is_not_an_end $'yescheck: standard input: Connection timed out\n125' 'python3 -c "
import os, socket
listener = socket.create_server((\"127.0.0.1\", $front))
client = socket.create_connection((\"127.0.0.1\", $front))
server = listener.accept()[0]
server.send(b\"y\\n\")
client.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 200)
client.send(bytes(1 << 26), socket.MSG_DONTWAIT)
server.set_inheritable(True)
os.dup2(client.fileno(), 0)
os.execvp(\"yescheck\", [\"yescheck\"])"'
proxy faulty_echo $'binary FAILED\n0' 'yescheck --trials=binary --connect $front \
	socat -t 99 $in "EXEC:faulty strlen" | grep -o "^binary *FAILED" | xargs'
proxy nobody_there $'yescheck: cannot connect to PORT: Connection refused\n125' \
	'yescheck --connect $front'
proxy command_that_ends $'yescheck: \'false\' exited before it accepted a connection
yescheck: cannot connect to PORT: Connection refused\n125' 'yescheck --connect $front false'
proxy port_is_taken "yescheck: another program already listens at PORT, so 'true' cannot be \
checked"$'\n125' 'yescheck --connect $front --listen $front true'
proxy bad_port_name $'yescheck: --connect takes [HOST:]PORT, with a port from 1 to 65535, not \'http\'\n125' \
	'yescheck --connect http'
proxy host_in_brackets $'2.00 KiB intact\n0' \
	'yescheck --bytes 1K --connect [127.0.0.1]:$front --listen $back faulty_proxy none $front $back'
proxy proxy_not_found $'127\n0' 'yescheck --connect $front ./absent 2>log; echo $?'
proxy json_has_the_direction $'to the echo and back\n0' \
	'yescheck --json --bytes 1K --connect $front socat -t 99 $in "EXEC:tail -c +101" | jq -r .direction'
proxy skips_what_does_not_apply $'it is not for proxies\nit needs --listen\n0' 'yescheck --json \
	--trials=binary,held,reset --connect $front socat -t 99 $in EXEC:cat | jq -r ".trials[1:][].why"'
proxy skips_what_needs_the_command $'it needs the command\n0' 'socat -t 99 $in,fork EXEC:cat &
	until socat -u /dev/null TCP:127.0.0.1:$front 2>log; do sleep 0.1; done
	yescheck --json --trials=binary,stopped --connect $front | jq -r ".trials[1].why"; kill $!'
proxy signal_gives_no_verdict $'yescheck: interrupted by a signal\n125' 'yescheck --bytes 1K $both \
	sh -c "socat -t 99 $in SYSTEM:\"kill \$PPID; sleep 5\" 2>log"'
proxy bad_port $'yescheck: --connect takes [HOST:]PORT, with a port from 1 to 65535, not \'a:0\'\n125' \
	'yescheck --connect a:0'
finish
