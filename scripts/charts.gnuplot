# SPDX-License-Identifier: GPL-2.0-only
# ARG1 is the folder that draw-charts filled, and ARG2 the kind of machine.
set datafile separator tab
set border 3
set tics nomirror
set grid lc "#dddddd"

set terminal pngcairo noenhanced size 860,470 font "sans,12"
set output "headline.png"
set title "Pipeline speed on one ".ARG2." CPU (longer is faster)" font "sans,14"
set xlabel "GiB/s"
set grid xtics noytics
set ytics scale 0 font "monospace,12"
set style fill solid noborder
set key bottom right reverse Left samplen 1.5 spacing 1.3
set xrange [0:*]
set yrange [10.1:-0.7]
set offsets 0, graph 0.1, 0, 0
# The bars come in groups of three, with a gap after each group.
position(line) = line + 0.7 * floor(line / 3)
speed(kind) = strcol(3) eq kind ? $2 : NaN
rounded(value) = sprintf(value < 10 ? "%.1f" : "%.0f", value)
bar = "($2 / 2):(position($0)):(speed(kind) / 2):(0.42) with boxxyerror"
plot for [kind in "other"] ARG1."/headline" using @bar lc rgb 0x999999 \
		title "the faster of GNU yes and uutils yes", \
     for [kind in "alone"] "" using @bar lc rgb 0x56b4e9 title "fastyes without the module", \
     for [kind in "module"] "" using @bar lc rgb 0x0072b2 title "fastyes with the module", \
     "" using 2:(position($0)):(rounded($2)):ytic(1) with labels left offset 0.5, 0 notitle

reset
set datafile separator tab
set border 3
set tics nomirror
set grid xtics ytics lc "#dddddd"
set terminal pngcairo noenhanced size 900,1400 font "sans,10"
set output "sweeps.png"
set multiplot layout 5,2
set key below samplen 4 width 0 autotitle columnheader
set logscale x 2
set logscale y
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
