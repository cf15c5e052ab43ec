/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Testing whether a share by reference can be trusted on this kernel. yescheck itself passes pages
 * on with tee(), so where that call copies, a low share says nothing about the user's programs.
 */
#ifndef CHECK_SELF_TEST_H
#define CHECK_SELF_TEST_H

/* Reasons why the share is unknown. */
#define SPLICE_REFUSED	"splice() was refused"
#define NO_COUNT	"the count cannot be read from /proc"

/* Returns "cannot ACTION" and the text of errno, as such a reason. A lack of resources is fatal. */
const char *explain_error(const char *action);

/* Returns NULL if a page of the device passes through tee() by reference, or else the reason. */
const char *run_self_test(void);

#endif
