# SPDX-License-Identifier: GPL-2.0-only
# ARG1 is the folder that draw-charts filled, and ARG2 the kind of machine.
set datafile separator tab
set border 3
set tics nomirror
set grid lc "#dddddd"

set terminal pngcairo noenhanced size 960,680 font "sans,10"
set output "headline.png"
set multiplot layout 2,2
set style fill solid noborder
set boxwidth 0.27
set grid noxtics ytics
set xtics scale 0 rotate by 30 right
set offsets 0.3, 0.3, 0, 0
set key below samplen 1 width -1
set ylabel "speed ratio, ".ARG2
do for [cpus = 1:2] {
	do for [family in "splice real"] {
		set title "Programs that ".(family eq "real" ? "copy" : "splice").", on ". \
			(cpus == 1 ? "one CPU" : "two CPUs")
		if (family eq "splice") {
			set logscale y
			set yrange [0.5:*]
		} else {
			unset logscale y
			set yrange [0:*]
		}
		file = ARG1."/".family."-".cpus
		plot file using ($0 - 0.27):(1) with boxes lc rgb 0xaaaaaa title "best other yes", \
		     "" using 0:2:xtic(1) with boxes lc rgb 0x56b4e9 title "ours alone", \
		     "" using ($0 + 0.27):5 with boxes lc rgb 0x0072b2 title "with the module", \
		     "" using 0:3:(0):($4 - $3) with vectors nohead lc "black" notitle, \
		     "" using ($0 + 0.27):6:(0):($7 - $6) with vectors nohead lc "black" notitle
	}
}
unset multiplot

set terminal pngcairo noenhanced size 900,1400 font "sans,10"
set output "sweeps.png"
set multiplot layout 5,2
unset offsets
set autoscale y
set grid xtics
set key below samplen 4 width 0 autotitle columnheader
set logscale x 2
set logscale y
set autoscale x
set xtics autofreq scale 1 norotate center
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
