# SPDX-License-Identifier: GPL-2.0-only
# What scripts/compare saves, from each side's map and costs. With "describe", what it prints.

def by_name: map({(.name): .}) | add // {};

# Each function's instructions in one operation, and the variance that sampling gives them.
def shares:
	(.functions // []) as $functions
	| (.instructions / ($functions | map(.samples) | add // 1)) as $unit
	| $functions | group_by(.name) | map((map(.samples) | add) as $samples
		| max_by(.samples) + {instructions: ($samples * $unit), variance: ($samples * $unit * $unit)})
	| by_name;

# A gain of less than 3.5 standard deviations may be chance.
def gains($old; $new):
	($old | shares) as $before
	| [$new | shares[] | $before[.name] as $was
		| (.instructions - ($was.instructions // 0)) as $gain
		| select(.name != "user space" and $gain > 3.5 * (.variance + ($was.variance // 0) | sqrt))
		| {name, gain: ($gain | round), callers: (.callers // [])}]
	| sort_by(-.gain);

def comparison($sides; $threshold):
	. as [$old_map, $old_costs, $new_map, $new_costs]
	| ($old_map.paths | by_name) as $old_paths | ($old_costs | by_name) as $old_operations
	| {version: 1, old: {side: $sides[0], kernel: $old_map.kernel},
		new: {side: $sides[1], kernel: $new_map.kernel}, $threshold,
		paths: [$new_map.paths[] | $old_paths[.name] as $old
			| {name, old: ($old | {outcome, by_reference}), new: {outcome, by_reference}}
			| .worse = (.new.outcome == "failed" or
				(.new.by_reference // 1) < (.old.by_reference // 0))],
		operations: [$new_costs[] | $old_operations[.name] as $old
			| {name, old: $old.instructions, new: .instructions,
				functions: (if $old.functions and .functions then gains($old; .) else null end)}
			| .percent = (if .old then (.new / .old - 1) * 100 else null end)
			| .worse = (.percent > $threshold)]}
	| .worse = any(.paths[], .operations[]; .worse);

def left($width): . + " " * ($width - length) // .;
def right($width): tostring | (" " * ($width - length) // "") + .;
def signed: (. * 10 | round) as $tenths | ($tenths | fabs) as $size
	| "\(if $tenths < 0 then "-" else "+" end)\($size / 10 | floor).\($size % 10)%";
def state: if .by_reference then "\(.by_reference * 100 | floor)% by reference" else .outcome end;

def describe_operation($threshold):
	"\(.name | left(26))\(.old // "-" | right(9))\(.new | right(9))" +
		"\(if .percent then .percent | signed else "" end | right(10))" +
		(if .worse then "  COSTS MORE" else "" end),
	(select(.worse or .percent > 0.3) | .functions
		| if . == null then "    this kernel has no perf events, so no function can be named"
		elif . == [] then "    no one function gained enough to be seen"
		else "    " + (.[:4] | map("\(.name) +\(.gain)") | join(", ")) end);

def describe_path($operations):
	"  \(.name): \(.old | state), and now \(.new | state)",
	(select(.worse) | $operations[.name].functions // [] | map(select(.callers != []))
		| (map(select(.name | test("copy|cpy|mov"))) + .)[0] // empty
		| "    \(.name)", "      called by \(.callers[])");

def describe:
	.threshold as $threshold | (.operations | by_name) as $operations
	| "\("instructions" | left(26))\("old" | right(9))\("new" | right(9))\("change" | right(10))",
	(.operations[] | describe_operation($threshold)), "",
	(.paths | map(select(.old != .new))
		| if . == [] then "The zero-copy map is the same."
		else "The zero-copy map has changed:", (.[] | describe_path($operations)) end);
