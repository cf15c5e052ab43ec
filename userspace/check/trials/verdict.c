// SPDX-License-Identifier: GPL-2.0-only
/* Deciding what a run's result means for its trial. */
#include <math.h>
#include <signal.h>
#include <sys/wait.h>

#include "check/result.h"

/* SPLICE_F_MORE and TCP_CORK add 0.2 seconds, and a delayed ACK 0.04. */
#define SLOW_ROUND_TRIP	0.15

bool is_intact(const struct result *result)
{
	return result->fault == NO_FAULT && !result->status && !result->ending;
}

/* SIGABRT is left out, since some languages report any error that way. */
bool has_crashed(int status)
{
	int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

bool failed_at_half_close(const struct result *result)
{
	return result->ending == HALF_CLOSE_DROPPED || result->ending == HALF_CLOSE_CLOSED;
}

static bool has_wrong_bytes(const struct result *result)
{
	return result->fault != NO_FAULT && result->fault != ENDED_EARLY;
}

/* Returns the usual cause of a failure. Crashes and hangs have their own, whatever the trial. */
static const char *find_cause(const struct description *description, const struct result *result)
{
	if (has_crashed(result->status))
		return "a bad pointer or index. Run it under a debugger.";
	if (result->ending == OVERRAN)
		return "it prints the same buffer again and again.";
	if (has_wrong_bytes(result))
		return description->cause;
	switch (result->ending) {
	case NEVER_ENDED:
	case NEVER_EXITED:
		return description->hang_cause ?:
		       "it misses the end of its input, or a child keeps its output open.";
	case STOPPED_READING:
	case OUTPUT_STOPPED:
		return description->hang_cause ?: "it waits for an event that has been and gone.";
	case HALF_CLOSE_DROPPED:
		return "it never calls shutdown() when one direction ends.";
	case NEVER_DELIVERED:
		return "it reads from every client, but has a server connection for only some.";
	case PROXY_DIED:
		return "an error on one connection is not handled, and ends the whole process.";
	case WAS_RESET:
		return "it closes with SO_LINGER at 0, or with bytes still unread.";
	default:
		break;
	}
	if (result->status && !result->ending && description->requirement == MUST_FINISH)
		return "it refuses this input. Its messages were discarded, so try it by hand.";
	return description->cause;
}

static const char *find_note(const struct description *description, const struct result *result)
{
	if (isinf(result->round_trip))
		return "it holds a few bytes until more come, so a request waits for ever";
	if (result->round_trip > SLOW_ROUND_TRIP)
		return "it delays a few bytes, so each request and reply waits that long";
	if (result->noteworthy || result->spin)
		return description->note;
	return NULL;
}

static enum outcome find_outcome(const struct description *description, const struct result *result,
				 const char **why)
{
	enum requirement requirement = description->requirement;

	if (result->ending || has_wrong_bytes(result) || has_crashed(result->status))
		return FAILED;
	if (result->skip_reason) {
		*why = result->skip_reason;
		return SKIPPED;
	}
	if (result->unread && result->status) {
		*why = "it failed before it read its input";
		return SKIPPED;
	}
	if (requirement == MUST_END && !result->received) {
		*why = result->status ? "it failed before it wrote anything" :
					"it holds its input back";
		return SKIPPED;
	}
	if (requirement == MUST_FAIL && !result->status) {
		*why = "it hid the error, and exited with 0";
		return FAILED;
	}
	if (requirement == MUST_END || requirement == MUST_FAIL || is_intact(result)) {
		*why = find_note(description, result);
		return *why ? NOTED : PASSED;
	}
	/* A proxy may not give up, since its exit drops all of its other clients too. */
	if (requirement == MAY_GIVE_UP && result->status && !result->direction)
		return GAVE_UP;
	return FAILED;
}

struct verdict judge(const struct description *description, struct result result)
{
	struct verdict verdict = { .result = result };

	verdict.outcome = find_outcome(description, &result, &verdict.why);
	if (verdict.outcome == FAILED)
		verdict.cause = find_cause(description, &result);
	return verdict;
}
