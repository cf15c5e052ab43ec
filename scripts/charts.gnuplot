# SPDX-License-Identifier: GPL-2.0-only
# ARG1 is the folder that draw-charts filled, and ARG2 the kind of machine.
set datafile separator tab
set border 3
set tics nomirror
set grid lc "#dddddd"

set terminal pngcairo noenhanced size 900,300 font "sans,10"
set output "headline.png"
set multiplot layout 1,2
set style fill solid noborder
unset key
set grid noytics
set ytics scale 0
set xlabel "GiB/s, 2 CPUs, ".ARG2
set xrange [0:*]
set offsets 0, graph 0.12, 0.3, 0.3
do for [row in "discard copy"] {
	set title row eq "copy" ? "A reader that copies them" : \
				  "A reader that discards the bytes"
	file = ARG1."/".row."-2"
	plot file using ($2 / 2):0:($2 / 2):(0.35): \
		(strcol(1) eq "yesdev" ? 0x0072b2 : 0xaaaaaa):ytic(1) with boxxyerror lc rgb variable, \
	     file using 2:0:(sprintf("%.3g", $2)) with labels left offset 0.5, 0
}
unset multiplot

set terminal pngcairo noenhanced size 900,1400 font "sans,10"
set output "sweeps.png"
set multiplot layout 5,2
unset offsets
set ytics autofreq scale 1
set grid ytics
set key below autotitle columnheader
set logscale x 2
set logscale y
set autoscale x
set xtics autofreq
set format x "%.0b%B"
set ylabel "GiB/s, ".ARG2
array labels[5] = ["bytes in a write", "bytes in a pipe buffer", "size of the pipe", \
		   "bytes in the line", "pipelines at once"]
do for [i = 1:5] {
	do for [reader in "discard copy"] {
		file = ARG1."/".word("write-size buffer-size pipe-size line-size pipelines", i)."-".reader
		set title reader."ing reader"
		set xlabel labels[i]
		plot for [column = 2:words(system("head -n 1 ".file))] file using 1:column \
			with linespoints lw 2 pt 7 ps 0.6
	}
}
unset multiplot

if (system("cat ".ARG1."/real") eq "") { exit }
reset
set terminal pngcairo noenhanced size 900,320 font "sans,10"
set output "readers.png"
set datafile separator tab
set border 3
set tics nomirror
set grid ytics lc "#dddddd"
set style data histogram
set style fill solid noborder
set key above
set yrange [0:*]
set ylabel "times the best peer, 2 CPUs, ".ARG2
plot ARG1."/real" using 2:xtic(1) title "with the module" lc rgb 0x0072b2, \
     "" using 3 title "without" lc rgb 0x56b4e9, \
     "" using 4 title "the limit: input that costs nothing" lc rgb 0xaaaaaa
