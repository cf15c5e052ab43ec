// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "answers.h"

#define MAX_ROUNDS	100

static const char *find_rule(const struct rule *rule, const struct question *question)
{
	return find_cue(question, rule->cue, rule->matched_last);
}

const char *find_last_cue(const struct answers *answers, const struct question *question)
{
	const char *last = NULL;

	for (size_t i = 0; i < answers->rule_count; i++) {
		const char *end = find_rule(&answers->rules[i], question);

		if (end && (!last || end > last))
			last = end;
	}
	return last;
}

/* Before its first use, only its words can tell. */
bool may_be_secret(const struct rule *rule)
{
	return rule->secret || (names_a_secret(span_of(rule->cue)) && !rule->keys && *rule->reply &&
				!is_yes_or_no(rule->reply));
}

/* The nearest to the end, and of several the first. Sets @nearest to where it matched. */
static struct rule *choose_rule(const struct answers *answers, const struct question *question,
				bool shows, const char **nearest)
{
	struct rule *chosen = NULL;

	*nearest = question->text;
	for (size_t i = 0; i < answers->rule_count; i++) {
		struct rule *rule = &answers->rules[i];
		const char *end = find_rule(rule, question);

		if (!end || end <= *nearest ||
		    (shows && rule->secret && !is_asked_for(question, end) &&
		     rule->prompt != digest(0, question->prompt, is_letter)))
			continue;
		*nearest = end;
		chosen = rule;
	}
	return chosen;
}

static uint64_t digest_question(const struct question *question)
{
	return digest(0, span_of(question->text), NULL);
}

/* One question alone is the smallest circle. */
static bool is_in_a_circle(const struct answers *answers, const struct question *question)
{
	/* One prompt may take a whole list of answers. */
	size_t rounds = MAX(MAX_ROUNDS, answers->once.count + answers->repeated.count);
	uint64_t hash = digest_question(question);

	for (size_t i = 0; i < CIRCLE_MAX; i++)
		if (answers->history[i] == hash && answers->repeats[i] >= (rounds - 1) * (i + 1))
			return true;
	return false;
}

struct answer choose_answer(const struct answers *answers, const struct question *question,
			    bool shows)
{
	const struct texts *once = &answers->once, *lines = &answers->repeated;
	const char *cue;
	struct rule *rule = choose_rule(answers, question, shows, &cue);

	if (answers->limited && answers->given == answers->limit)
		return (struct answer){ .why = "--lines allows no answer to this question" };
	if (!answers->limited && is_in_a_circle(answers, question))
		return (struct answer){
			.why = "this question came back after 100 answers or more",
		};
	/* "Passwords need a digit" may stand above "User:", and "Your token" above "Value:". */
	if (rule && shows && !rule->secret && may_be_secret(rule) && !is_on_prompt(question, cue) &&
	    has_own_prompt(question) && !is_full_screen(question->screen))
		return (struct answer){
			.why = "the rule for this question may hold a secret, which would show",
		};
	if (rule)
		return (struct answer){ .text = rule->reply, .rule = rule, .keys = rule->keys };
	if (once->used < once->count)
		return (struct answer){ .text = once->items[once->used], .source = FROM_ANSWER };
	if (lines->count)
		return (struct answer){ .text = lines->items[lines->used % lines->count],
					.source = FROM_LINE };
	if (answers->guessing)
		return (struct answer){ .text = "y", .source = GUESSED };
	return (struct answer){ .why = "no answer is left for this question" };
}

void use_answer(struct answers *answers, const struct question *question, struct answer answer)
{
	uint64_t hash = digest_question(question);

	for (size_t i = 0; i < answers->rule_count; i++) {
		struct rule *rule = &answers->rules[i];

		rule->matched_last = find_rule(rule, question);
		rule->matched_ever |= rule->matched_last;
	}
	if (answer.rule && !answer.rule->secret)
		answer.rule->prompt = digest(0, question->prompt, is_letter);
	answers->once.used += answer.source == FROM_ANSWER;
	answers->repeated.used += answer.source == FROM_LINE;
	answers->guesses += answer.source == GUESSED;
	answers->given++;

	for (size_t i = 0; i < CIRCLE_MAX; i++)
		answers->repeats[i] = answers->history[i] == hash ? answers->repeats[i] + 1 : 0;
	memmove(answers->history + 1, answers->history, sizeof(answers->history) - sizeof(hash));
	answers->history[0] = hash;
}
