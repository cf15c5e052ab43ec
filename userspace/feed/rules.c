// SPDX-License-Identifier: GPL-2.0-only
/*
 * Text above a prompt may be its subject, or the result of the last answer, and nothing tells
 * which. So it is trusted by what is at stake: a no always, and a yes only if it changes nothing.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "rules.h"

#define MAX_ROUNDS	100
#define MAX_TRIES	3
#define HEARD_BYTES	(64 << 10)

struct match {
	struct rule *rule;
	const char *end;
};

static bool says_no(const struct rule *rule)
{
	return !rule->keys && is_no(rule->answer);
}

static bool is_active(const struct rule *rule)
{
	return !rule->waiting && !rule->used_up;
}

/* Finds as many pieces of @pattern as @text has, in order, and returns the rest of them. */
static const char *find_pieces(const char *pattern, struct span *text)
{
	while (*pattern) {
		const char *gap = strchrnul(pattern, GAP);
		const char *at = memmem(text->start, text->end - text->start, pattern,
					gap - pattern);

		if (!at)
			break;
		text->start = at + (gap - pattern);
		pattern = gap + !!*gap;
	}
	return pattern;
}

/* The end of the last match in the view's text that is not past the prompt, or NULL. */
static const char *find_rule(const struct rule *rule, const struct view *view,
			     const struct prompt *prompt, bool any_case)
{
	const char *text = any_case ? view->folded : view->text, *end = NULL;
	const char *pattern = any_case ? rule->folded : rule->pattern, *gap = strrchr(pattern, GAP);
	/* A rule may end in a space that the screen cannot show. */
	struct span rest = { text, text + (prompt->text.end - view->text) + !!*prompt->text.end };

	for (; !*find_pieces(pattern, &rest); pattern = gap ? gap + 1 : pattern)
		end = view->text + (trim((struct span){ text, rest.start }).end - text);
	return end;
}

/* Of the rules that end in @place, the nearest to the end wins, and then the first. */
static struct match find_nearest(const struct answers *answers, const struct view *view,
				 const struct prompt *prompt, enum place place, bool any_case)
{
	struct match best = { .end = place == IN_PROMPT ? prompt->text.start : prompt->near };

	for (size_t i = 0; i < answers->rule_count; i++) {
		struct rule *rule = &answers->rules[i];
		const char *end = is_active(rule) ? find_rule(rule, view, prompt, any_case) : NULL;

		/* A rule that has answered a prompt is now only seen in the report of that. */
		if (end && end > best.end && (place == IN_PROMPT || !rule->answered))
			best = (struct match){ rule, end };
	}
	return best;
}

enum place find_rules(const struct answers *answers, const struct view *view,
		      const struct prompt *prompt)
{
	if (find_nearest(answers, view, prompt, IN_PROMPT, true).rule)
		return IN_PROMPT;
	return find_nearest(answers, view, prompt, ABOVE, false).rule ? ABOVE : NOWHERE;
}

bool prepare_rules(struct answers *answers)
{
	for (size_t i = 0; i < answers->rule_count; i++)
		if (says_no(&answers->rules[i]))
			answers->overlap = MAX(answers->overlap, strlen(answers->rules[i].folded));
	answers->heard = allocated(malloc(HEARD_BYTES + answers->overlap));
	forget_output(answers);
	return answers->overlap;
}

void forget_output(struct answers *answers)
{
	answers->heard_end = answers->heard;
	for (size_t i = 0; i < answers->rule_count; i++)
		answers->rules[i].unheard = answers->rules[i].folded;
}

static void search_heard(struct answers *answers)
{
	size_t kept = MIN(answers->overlap, (size_t)(answers->heard_end - answers->heard));

	for (struct rule *rule = answers->rules; rule < answers->rules + answers->rule_count;
	     rule++)
		if (says_no(rule))
			rule->unheard = find_pieces(rule->unheard, &(struct span){
				answers->heard, answers->heard_end });
	memmove(answers->heard, answers->heard_end - kept, kept);
	answers->heard_end = answers->heard + kept;
}

void overhear(struct answers *answers, struct span text)
{
	const char *limit = answers->heard + HEARD_BYTES + answers->overlap;

	text.start += answers->heard_end > answers->heard && answers->heard_end[-1] == ' ' &&
		      text.start < text.end && *text.start == ' ';
	while (text.start < text.end) {
		size_t size = MIN(text.end - text.start, limit - answers->heard_end);

		answers->heard_end = mempcpy(answers->heard_end, text.start, size);
		text.start += size;
		if (answers->heard_end == limit)
			search_heard(answers);
	}
}

static struct rule *find_no(struct answers *answers, const struct view *view,
			    const struct prompt *prompt)
{
	if (!answers->overlap)
		return NULL;
	overhear(answers, span_of(view->folded));
	search_heard(answers);
	for (struct rule *rule = answers->rules; rule < answers->rules + answers->rule_count;
	     rule++)
		if (says_no(rule) && is_active(rule) && !*rule->unheard)
			return rule;
	return prompt->repeats ? answers->last_no : NULL;
}

static struct answer refuse(const char *why)
{
	return (struct answer){ .why = why };
}

static struct answer from_rule(struct rule *rule)
{
	return (struct answer){ .text = rule->answer, .rule = rule, .keys = rule->keys,
				.secret = rule->secret };
}

/* What the options say, with no regard to the rules. */
static struct answer from_options(const struct answers *answers, const struct prompt *prompt)
{
	const struct texts *once = &answers->once, *lines = &answers->lines;
	const char *line = lines->count ? lines->items[lines->used % lines->count] : NULL;

	if (once->used < once->count)
		return (struct answer){ .text = once->items[once->used], .source = FROM_ANSWER };
	if (answers->yes && prompt->yes)
		return (struct answer){ .text = prompt->yes, .source = FROM_YES };
	if (!line)
		return refuse(prompt->yes && !once->count && !answers->strict ?
			      "no rule fits this question, and --yes was not given" :
			      "no answer fits this question");
	if (prompt->password && *line &&
	    (is_yes_or_no(line) || !answers->lines_are_a_file || lines->used >= lines->count))
		return refuse("this asks for a password, which a repeated line never gives");
	return (struct answer){ .text = line, .source = FROM_LINE };
}

static bool agrees(struct answer answer, const struct prompt *prompt)
{
	return answer.text && !answer.keys &&
	       (is_yes(answer.text) || (prompt->yes && !strcmp(answer.text, prompt->yes)));
}

/* "Password accepted. Host:" does not ask for what the rule 'Password' holds. */
static bool is_in_last_clause(const char *end, struct span title)
{
	if (has_word((struct span){ title.start, end }, "enter|type|give|paste|provide"))
		return true;
	for (; end < title.end && !strchr("([", *end); end++)
		if (strchr(".!,;", *end) && strchr(" ", end[1]))
			return false;
	return true;
}

static struct answer from_match(struct match match, const struct view *view,
				const struct prompt *prompt)
{
	bool asked_for = match.end <= prompt->text.start ? prompt->password :
			 !prompt->yes_or_no &&
			 (view->framed || is_in_last_clause(match.end, prompt->title));

	if (match.rule->secret && !prompt->hides && !asked_for && prompt->kind != MENU)
		return refuse("the rule for this question may hold a secret, which would show");
	return from_rule(match.rule);
}

static struct answer weigh(const struct answers *answers, const struct view *view,
			   const struct prompt *prompt, struct rule *no)
{
	struct answer other = from_options(answers, prompt);
	struct match match = find_nearest(answers, view, prompt, IN_PROMPT, false);

	if (match.rule)
		return from_match(match, view, prompt);
	match = find_nearest(answers, view, prompt, IN_PROMPT, true);
	if (match.rule && !says_no(match.rule) && other.text && other.source != FROM_YES &&
	    strcmp(other.text, match.rule->answer))
		return refuse("a rule fits this question only in another letter case");
	if (match.rule)
		return from_match(match, view, prompt);
	if (no && prompt->yes_or_no)
		return from_rule(no);

	match = find_nearest(answers, view, prompt, ABOVE, false);
	if (!match.rule)
		return other;
	if (agrees(from_rule(match.rule), prompt) ? !agrees(other, prompt) :
						    says_no(match.rule) && prompt->password)
		return refuse("a rule fits only the text above this question");
	return from_match(match, view, prompt);
}

static struct past_question describe(const struct view *view, const struct prompt *prompt,
				     pid_t reader, const char *answer)
{
	uint64_t asked = digest(digest(reader, prompt->title, is_letter), span_of(answer), NULL);

	return (struct past_question){ .text = digest(0, trim(span_of(view->text)), NULL),
				       .password = prompt->password && *answer ? asked : 0 };
}

/* One question alone is the smallest circle. */
static const char *find_repetition(const struct answers *answers, struct past_question now)
{
	/* One prompt may take a whole list of answers. */
	size_t rounds = MAX(MAX_ROUNDS, answers->once.count + answers->lines.count +
					answers->rule_count), tries = 0;

	for (size_t i = 0; i < CIRCLE_MAX; i++) {
		const struct past_question *past = &answers->past[i];

		tries += now.password && past->password == now.password;
		if (!answers->limited && past->text == now.text &&
		    past->repeats >= (rounds - 1) * (i + 1))
			return "this question came back after 100 answers or more";
	}
	return tries >= MAX_TRIES ? "this password has been sent three times" : NULL;
}

struct answer choose_answer(struct answers *answers, const struct view *view,
			    const struct prompt *prompt, pid_t reader)
{
	struct rule *no = find_no(answers, view, prompt);
	struct answer answer = weigh(answers, view, prompt, no);

	if (answers->limited && answers->given == answers->limit)
		return refuse("--lines allows no answer to this question");
	if (prompt->kind == TEXT_EDITOR && !answer.keys)
		return refuse("this looks like an editor, which only --keys can work");
	if (!answer.text)
		return answer;
	/* Other output may have buried the question that a rule declines. */
	if (no && !answer.keys &&
	    (prompt->confidence < LIKELY ? agrees(answer, prompt) || !*answer.text :
					   agrees(answer, prompt) && !answer.rule))
		return refuse("a rule says no to the text above, and this answer may mean yes");
	if (answer.rule && says_no(answer.rule) && prompt->yes && !prompt->yes_or_no)
		return refuse("a rule says no, but any answer here would go on");
	answer.secret |= prompt->password && !answer.keys && !is_yes_or_no(answer.text);
	answer.why = find_repetition(answers, describe(view, prompt, reader, answer.text));
	return answer.why ? refuse(answer.why) : answer;
}

static void use_rule(struct answers *answers, struct rule *rule, bool in_prompt)
{
	rule->answered |= in_prompt;
	rule->matched_ever = true;
	for (struct rule *next = rule + 1; rule->has_next && !rule->used_up; next++)
		if (!strcmp(next->text, rule->text)) {
			rule->used_up = true;
			next->waiting = false;
			next->answered = rule->answered;
		}
}

void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer)
{
	struct past_question now = describe(view, prompt, reader, answer.text),
			     *past = answers->past;

	for (struct rule *rule = answers->rules; rule < answers->rules + answers->rule_count;
	     rule++)
		rule->matched_ever = rule->matched_ever || find_rule(rule, view, prompt, true);
	if (answer.rule)
		use_rule(answers, answer.rule,
			 (find_rule(answer.rule, view, prompt, true) ?: view->text) >
			 prompt->text.start);
	answers->last_no = answer.rule && says_no(answer.rule) ? answer.rule : NULL;
	answers->once.used += answer.source == FROM_ANSWER;
	answers->lines.used += answer.source == FROM_LINE;
	answers->agreed += answer.source == FROM_YES;
	answers->given++;

	for (size_t i = CIRCLE_MAX; i--;) {
		size_t repeats = past[i].text == now.text ? past[i].repeats + 1 : 0;

		past[i] = i ? past[i - 1] : now;
		past[i].repeats = repeats;
	}
}
