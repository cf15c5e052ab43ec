// SPDX-License-Identifier: GPL-2.0-only
/*
 * Text above a prompt may be its subject, the result of the last answer, or neither, and nothing
 * tells which. So it can stop an answer, and gives one only if a rule says so with "...".
 */
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "lib/cli.h"
#include "rules.h"

#define MAX_ROUNDS	100
#define MAX_TRIES	3

static struct answer refuse(const char *why)
{
	return (struct answer){ .why = why };
}

static struct answer from_rule(struct rule *rule)
{
	return (struct answer){ .text = rule->answer, .rule = rule, .keys = rule->keys,
				.secret = rule->secret };
}

bool is_fallback(struct answer answer)
{
	return answer.source != FROM_RULE && answer.source != FROM_ANSWER;
}

/* What the options say, with no regard to the rules. */
static struct answer from_options(const struct answers *answers, const struct prompt *prompt)
{
	const struct texts *once = &answers->once, *lines = &answers->lines;
	const char *line = lines->count ? lines->items[lines->used % lines->count] : NULL;
	bool assumed = answers->unprompted && prompt->blank && !prompt->password;

	if (once->used < once->count)
		return (struct answer){ .text = once->items[once->used], .source = FROM_ANSWER };
	if (answers->yes && (prompt->yes || assumed))
		return (struct answer){ .text = prompt->yes ?: "y", .source = FROM_YES };
	if (answers->no && (prompt->no || assumed))
		return (struct answer){ .text = prompt->no ?: "n", .source = FROM_NO };
	if (answers->no && prompt->yes)
		return refuse("--no cannot decline this, because any answer would go on");
	if (answers->defaults)
		return (struct answer){ .text = "", .source = FROM_DEFAULTS };
	if (!line)
		return refuse(prompt->yes_or_no && !once->count && !answers->strict ?
			      "no rule fits this question, and neither --yes nor --no was given" :
			      "no answer fits this question");
	if (prompt->password && *line &&
	    (is_yes_or_no(line) || !answers->lines_are_a_file || lines->used >= lines->count))
		return refuse("this asks for a password, which a repeated line never gives");
	return (struct answer){ .text = line, .source = FROM_LINE };
}

static bool says_yes(struct answer answer, const struct prompt *prompt)
{
	return answer.text && !answer.keys && agrees(answer.text, prompt);
}

static bool says_no(struct answer answer)
{
	return answer.text && !answer.keys && is_no(answer.text);
}

/* Only a plain no is known to be harmless. In git, for example, "a" agrees to everything. */
static bool may_agree(struct answer answer, const struct prompt *prompt)
{
	return answer.text && !says_no(answer) && (is_decision(prompt) || says_yes(answer, prompt));
}

/* Whether the prompt shows the rule's answer as one of its choices, and that is not its yes. */
static bool is_alternative(const struct rule *rule, const struct prompt *prompt)
{
	struct span items = { prompt->list.start, prompt->text.end };

	if (rule->keys || !*rule->answer || agrees(rule->answer, prompt))
		return false;
	if (prompt->kind == MENU || prompt->list.start < prompt->list.end)
		return find_word(items, spell_out(rule->answer), true);
	return find_choice(&prompt->choices, rule->answer);
}

static bool differ(struct answer a, struct answer b, const struct prompt *prompt)
{
	if ((says_yes(a, prompt) && says_yes(b, prompt)) || (says_no(a) && says_no(b)))
		return false;
	return !a.text || !b.text || a.keys != b.keys || strcmp(a.text, b.text);
}

static uint64_t digest_prompt(const struct prompt *prompt)
{
	return digest(0, trim(prompt->text), NULL) | 1;
}

/* Whether it fits, and no rule that says more does. */
static bool is_candidate(const struct rules *rules, const struct rule *rule)
{
	if (!rule->match.fits)
		return false;
	for (struct rule *other = rules->items; other < rules->end; other++)
		if (other->match.fits && is_part_of(rule, other) && !is_part_of(other, rule))
			return false;
	return true;
}

static bool beats(struct answer a, struct answer b, const struct prompt *prompt)
{
	return prompt->yes_or_no && !says_no(b) &&
	       (says_no(a) || (says_yes(a, prompt) && b.rule->answered &&
			       b.rule->answered != digest_prompt(prompt)));
}

static struct answer from_rules(const struct rules *rules, const struct prompt *prompt)
{
	struct answer best = {};

	for (struct rule *rule = rules->items; rule < rules->end; rule++)
		if (is_candidate(rules, rule) &&
		    (!best.rule || beats(from_rule(rule), best, prompt)))
			best = from_rule(rule);
	for (struct rule *rule = rules->items; rule < rules->end; rule++)
		if (is_candidate(rules, rule) && differ(best, from_rule(rule), prompt) &&
		    !beats(best, from_rule(rule), prompt))
			return (struct answer){ .why = "two rules fit this question, and disagree",
						.rule = best.rule, .rival = rule };
	return best;
}

static bool has_gap(struct answer answer)
{
	return answer.rule && strchr(answer.rule->folded, GAP);
}

/* Whether a rule that does not fit may be about this question, and would answer otherwise. */
static bool is_in_doubt(struct rule *rule, struct answer answer, const struct prompt *prompt)
{
	const struct match *match = &rule->match;
	bool yes = may_agree(answer, prompt);
	bool may_decline = rule->declines || is_alternative(rule, prompt);
	bool value = answer.text && !is_fallback(answer) && !yes && !is_decision(prompt) &&
		     (*answer.text || prompt->confidence >= LIKELY);

	if (match->fits || !differ(answer, from_rule(rule), prompt) ||
	    (answer.rule && is_part_of(rule, answer.rule)) || (match->partial && says_no(answer)))
		return false;
	if (match->uncertain)
		return true;
	if ((rule->answered || rule->follows) && !(yes && may_decline))
		return false;
	if (!match->place)
		return rule->unsettled && (may_decline || is_yes(rule->answer)) && answer.text &&
		       !has_gap(answer) && (yes || prompt->yes_or_no);
	/* A value is safe, unless it is one of several that the prompt offers. */
	return !value || (*rule->answer && find_word(prompt->text, rule->answer, true) &&
			  find_word(prompt->text, answer.text, true));
}

/* A subject may have several questions, as a file has hunks, and be shown only above the first. */
static bool may_share_its_subject(struct rule *rule, struct answer answer,
				  const struct prompt *prompt)
{
	return rule->declined == prompt->topic && !rule->above.next_subject &&
	       may_agree(answer, prompt) && !has_gap(answer) &&
	       differ(answer, from_rule(rule), prompt);
}

static const char *explain_doubt(const struct match *match)
{
	if (match->partial)
		return "a rule's text is only part of a word or a name here";
	if (match->uncertain && match->place == ABOVE)
		return "a rule's text is above this question, but may be left from the last one";
	return "a rule's text is above this question, and may be about it";
}

static int compare_hashes(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* What is above the prompt, and what went before it, can only stop the answer. */
static const char *check_context(const struct answers *answers, const struct prompt *prompt,
				 struct answer *answer)
{
	const struct answer *last = &answers->last;
	bool yes = may_agree(*answer, prompt);

	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++) {
		bool doubt = is_in_doubt(rule, *answer, prompt);

		if (!doubt && !may_share_its_subject(rule, *answer, prompt))
			continue;
		answer->rival = rule;
		answer->needs_gap = !doubt || !rule->match.place;
		if (answer->needs_gap)
			return "a rule's text was above an earlier question, and may be about this";
		return explain_doubt(&rule->match);
	}
	if (!is_fallback(*answer))
		return NULL;
	if ((yes && tfind((void *)(uintptr_t)digest_prompt(prompt), &answers->declined,
			  compare_hashes)) ||
	    (prompt->repeats && last->text && differ(*answer, *last, prompt) &&
	     (yes || prompt->yes_or_no) && !(last->rule && last->rule->above.next_subject)))
		return "this question has already had another answer";
	return NULL;
}

/* The command's prompts may go to a file, where no rule can match them. */
static bool is_unprompted(const struct answers *answers, const struct prompt *prompt,
			  struct answer answer)
{
	if (answers->unprompted || answer.rule || says_no(answer))
		return false;
	if (!answer.text)
		return prompt->blank && (answers->yes || answers->no);
	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		if (rule->declines && !prompt->visible)
			return true;
	return prompt->blank && answer.source != FROM_ANSWER;
}

static const char *check_answer(const struct answers *answers, const struct prompt *prompt,
				struct answer *answer)
{
	answer->unprompted = is_unprompted(answers, prompt, *answer);
	if (answer->unprompted)
		return "it waits for input, but the screen shows no question";
	if (answer->why)
		return answer->why;
	answer->not_offered = !answer->keys && !allows_answer(&prompt->choices, answer->text);
	if (answer->not_offered)
		return "the answer is not one of the choices offered";
	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		if (rule->like_regex && !rule->fitted && !rule->match.fits &&
		    may_agree(*answer, prompt))
			answer->regex = rule;
	if (answer->regex)
		return "a rule that declines looks like a regex, and has not matched";
	return NULL;
}

static const char *check_rule(const struct rule *rule, struct answer other,
			      const struct view *view, const struct prompt *prompt)
{
	bool no = !rule->keys && is_no(rule->answer);
	bool asked_for = rule->match.place == ABOVE ? prompt->password :
			 !prompt->yes_or_no && (view->framed || rule->match.asked_for);

	if (rule->follows && rule->answered && !rule->has_next && !is_yes_or_no(rule->answer))
		return "the rules with this text have all been used";
	if (!rule->match.same_case && !no && other.text && other.source != FROM_YES &&
	    strcmp(other.text, rule->answer))
		return "a rule fits this question only in another letter case";
	if (rule->secret && !prompt->hides && !asked_for && prompt->kind != MENU)
		return "the rule for this question may hold a secret, which would show";
	if (no && prompt->yes && !prompt->yes_or_no)
		return "a rule says no, but any answer here would go on";
	return NULL;
}

static struct past_question describe(const struct view *view, const struct prompt *prompt,
				     pid_t reader, const char *answer)
{
	uint64_t asked = digest(digest(reader, prompt->title, is_letter), span_of(answer), NULL);

	return (struct past_question){ .text = digest(0, trim(span_of(view->text)), NULL),
				       .password = prompt->password && *answer ? asked : 0 };
}

/* Stop if the same question, or the same run of questions, keeps coming back. */
static const char *find_repetition(const struct answers *answers, struct past_question now)
{
	/* One prompt may take a whole list of answers. */
	size_t rounds = MAX(MAX_ROUNDS, answers->once.count + answers->lines.count +
					answers->rules.count), tries = 0;

	for (size_t i = 0; i < CIRCLE_MAX; i++) {
		const struct past_question *past = &answers->past[i];

		tries += now.password && past->password == now.password;
		if (!answers->limited && past->text == now.text &&
		    past->repeats >= (rounds - 1) * (i + 1))
			return "this question came back after 100 answers or more";
	}
	return tries >= MAX_TRIES ? "this password has been sent three times" : NULL;
}

/* Some prompts want "yes" and "no" in full. */
static const char *spell_for(const struct prompt *prompt, const char *answer)
{
	if (!strcmp(answer, "y"))
		return prompt->yes;
	return strcmp(answer, "n") ? answer : prompt->no;
}

struct answer choose_answer(const struct answers *answers, const struct view *view,
			    const struct prompt *prompt, pid_t reader)
{
	struct answer answer = from_rules(&answers->rules, prompt);
	struct answer other = from_options(answers, prompt);

	if (answers->limited && answers->given == answers->limit)
		return refuse("--lines allows no answer to this question");
	if (prompt->kind == TEXT_EDITOR && !answer.keys)
		return refuse("this looks like an editor, which only --keys can work");
	if (!answer.rule)
		answer = other;
	else if (!answer.why)
		answer.why = check_rule(answer.rule, other, view, prompt);
	if (!answer.rule || !answer.why)
		answer.why = check_context(answers, prompt, &answer) ?: answer.why;
	if (!answer.rival)
		answer.why = check_answer(answers, prompt, &answer);
	answer.why = answer.why ?: find_repetition(answers,
						   describe(view, prompt, reader, answer.text));
	if (answer.why)
		answer.text = NULL;
	else if (answer.rule && !answer.keys && prompt->yes_or_no)
		answer.text = spell_for(prompt, answer.text);
	answer.secret |= answer.text && prompt->password && !answer.keys &&
			 !is_yes_or_no(answer.text);
	return answer;
}

static void use_rule(struct rule *rule, const struct prompt *prompt, bool yes)
{
	struct rule *next = rule + 1;

	rule->answered = digest_prompt(prompt);
	if (rule->match.uses_above && !yes)
		rule->declined = prompt->topic;
	if (!rule->has_next)
		return;
	while (strcmp(next->text, rule->text))
		next++;
	rule->waiting = true;
	next->waiting = false;
	next->fitted = true;
	next->settled = true;
	next->subject = rule->subject;
}

/* What any rule learns from a question, whether or not it gave the answer. */
static void update_rule(struct rule *rule, const struct prompt *prompt, struct answer answer)
{
	const struct match *match = &rule->match;
	bool same_answer = !differ(answer, from_rule(rule), prompt);
	/* A longer rule answers in its place, as one does that a stop has suggested. */
	bool covered = answer.rule && is_part_of(rule, answer.rule);

	rule->fitted |= match->fits || (covered && match->place);
	if (covered && match->place && !match->fits && same_answer && !rule->follows)
		rule->answered = digest_prompt(prompt);
	/* A no for a.txt also fits data.txt, but its own question is still to come. */
	rule->settled |= match->whole;
	rule->unsettled = (rule->unsettled || (match->place && !match->fits && !match->partial)) &&
			  !rule->settled && !covered;
	if (!same_answer && !says_no(answer)) {
		/* A default or a repeated line may agree at a prompt that seems to want a value. */
		bool agreed = may_agree(answer, prompt) || is_fallback(answer);

		if (is_alternative(rule, prompt) || (rule->declines && agreed))
			rule->overruled = true;
	}
	if (rule->above.next_subject)
		rule->declined = 0;
	if (match->fits && match->uses_above)
		rule->subject = rule->above.found;
}

void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer)
{
	struct past_question now = describe(view, prompt, reader, answer.text),
			     *past = answers->past;
	bool yes = says_yes(answer, prompt), chosen = !is_fallback(answer);

	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		update_rule(rule, prompt, answer);
	if (answer.rule)
		use_rule(answer.rule, prompt, yes);
	/* What a rule declines from above is a subject, and the same prompt may have others. */
	if (chosen && !yes && !(answer.rule && answer.rule->match.uses_above))
		allocated(tsearch((void *)(uintptr_t)digest_prompt(prompt), &answers->declined,
				  compare_hashes));
	answers->last = chosen && prompt->yes_or_no ? answer : (struct answer){};
	answers->once.used += answer.source == FROM_ANSWER;
	answers->lines.used += answer.source == FROM_LINE;
	answers->given++;

	for (size_t i = CIRCLE_MAX; i--;) {
		size_t repeats = past[i].text == now.text ? past[i].repeats + 1 : 0;

		past[i] = i ? past[i - 1] : now;
		past[i].repeats = repeats;
	}
}
