/* SPDX-License-Identifier: GPL-2.0-only */
/* Each program's main(), as the Makefile renames it for parsers_test. */
#ifndef MAINS_H
#define MAINS_H

int yes_main(int argc, char *argv[]);
int yesfeed_main(int argc, char *argv[]);
int bench_main_main(int argc, char *argv[]);

#endif
