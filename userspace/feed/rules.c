// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the answer to a prompt, or the reason to stop there.
 *
 * Text above a prompt may be its subject, the result of the previous answer, or neither, and the
 * screen does not say which. Such text can therefore stop the run, but it selects an answer only
 * if a rule asks for that with "...".
 */
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "items.h"
#include "lib/cli.h"
#include "rules.h"

#define MAX_ROUNDS	100
#define MAX_TRIES	3

static struct answer stop_with(const char *why)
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

/* Returns the answer that the other options give, ignoring the rules. */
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
		return stop_with("--no cannot decline a prompt that continues after any answer");
	if (answers->defaults)
		return (struct answer){ .text = "", .source = FROM_DEFAULTS };
	if (!line && prompt->yes_or_no && !once->count && !answers->strict)
		return stop_with("no rule matches, and neither --yes nor --no was given");
	if (!line)
		return stop_with("no answer was given for this question");
	if (prompt->password && *line &&
	    (is_yes_or_no(line) || !answers->lines_are_a_file || lines->used >= lines->count))
		return stop_with("a repeated line is never typed at a password prompt");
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

/* The result is never 0, which stands for no prompt. */
static uint64_t hash_prompt(const struct prompt *prompt)
{
	return hash_text(0, trim(prompt->text), NULL) | 1;
}

/* Whether @rule matches, and no more specific rule does. */
static bool is_candidate(const struct rules *rules, const struct rule *rule)
{
	if (!rule->match.matches)
		return false;
	for (struct rule *other = rules->items; other < rules->end; other++)
		if (other->match.matches && is_part_of(rule, other) && !is_part_of(other, rule))
			return false;
	return true;
}

/*
 * Whether rule @a takes precedence over rule @b at a yes-or-no question. A no beats any other
 * answer. A yes beats a rule that has answered a different prompt, and so was meant for that one.
 */
static bool beats(struct answer a, struct answer b, const struct prompt *prompt)
{
	if (!prompt->yes_or_no || says_no(b))
		return false;
	if (says_no(a))
		return true;
	return says_yes(a, prompt) && b.rule->answered &&
	       b.rule->answered != hash_prompt(prompt);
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
			return (struct answer){
				.why = "two rules match this question and give different answers",
				.rule = best.rule, .conflict = rule,
			};
	return best;
}

static bool has_gap(struct answer answer)
{
	return answer.rule && strchr(answer.rule->folded, GAP);
}

/* Whether @answer is a value that the user chose for this question, such as a name or a path. */
static bool is_chosen_value(struct answer answer, const struct prompt *prompt)
{
	if (!answer.text || is_fallback(answer) || may_agree(answer, prompt) || is_decision(prompt))
		return false;
	return *answer.text || prompt->confidence >= LIKELY;
}

/*
 * Whether a rule's text can be taken as absent from the output. That includes text inside a longer
 * word, as a.txt is in data.txt, if the @answer that is about to be typed is a no.
 */
static bool is_absent(const struct match *match, struct answer answer)
{
	return match->place == NOWHERE || (match->partial && says_no(answer));
}

/* Whether a rule that does not match may still be meant for this question, and would differ. */
static bool may_conflict(struct rule *rule, struct answer answer, const struct prompt *prompt)
{
	const struct match *match = &rule->match;
	bool yes = may_agree(answer, prompt);
	bool may_decline = rule->declines || is_alternative(rule, prompt);
	bool absent = is_absent(match, answer);
	bool was_above = rule->unsettled || rule->announced;

	if (match->matches || !differ(answer, from_rule(rule), prompt))
		return false;
	/* A more specific rule has decided. */
	if (answer.rule && is_covered_by(rule, answer.rule, false))
		return false;
	if (match->uncertain && !absent)
		return true;
	/* A rule that has had its question matters only if it might prevent a yes. */
	if ((rule->answered || rule->follows) && !(yes && may_decline))
		return false;
	/* Its text is not here, but may have announced this question above an earlier one. */
	if (absent) {
		if (!was_above || !answer.text || has_gap(answer))
			return false;
		return (may_decline || is_yes(rule->answer)) && (yes || prompt->yes_or_no);
	}
	if (!is_chosen_value(answer, prompt))
		return true;
	/* A value is safe, unless the prompt offers both it and the rule's answer. */
	return *rule->answer && find_word(prompt->text, rule->answer, true) &&
	       find_word(prompt->text, answer.text, true);
}

/* A subject may have several questions, as a file has hunks, and be shown only above the first. */
static bool may_share_its_subject(struct rule *rule, struct answer answer,
				  const struct prompt *prompt)
{
	return rule->declined == prompt->topic && !rule->above.next_subject &&
	       may_agree(answer, prompt) && !has_gap(answer) &&
	       differ(answer, from_rule(rule), prompt);
}

static const char *explain_conflict(const struct match *match)
{
	if (match->reworded)
		return "the question has a rule's name or words, but writes them differently";
	if (match->partial)
		return "a rule matches only part of a word or a name in this question";
	if (match->uncertain && match->place == ABOVE)
		return "a rule matches text that may be left over from the previous question";
	return "a rule matches the text above this question, but not the question itself";
}

/* The tree of declined prompts stores each hash in the key pointer itself. */
static void *tree_key(const struct prompt *prompt)
{
	return (void *)(uintptr_t)hash_prompt(prompt);
}

static int compare_hashes(const void *a, const void *b)
{
	if (a == b)
		return 0;
	return (uintptr_t)a < (uintptr_t)b ? -1 : 1;
}

/* Whether the command may be asking an earlier question again, and @answer would reverse it. */
static bool reverses_earlier_answer(const struct answers *answers, const struct prompt *prompt,
				    struct answer answer)
{
	const struct answer *last = &answers->last;
	bool yes = may_agree(answer, prompt);

	if (yes && tfind(tree_key(prompt), &answers->declined, compare_hashes))
		return true;
	if (!prompt->repeats || !last->text || !differ(answer, *last, prompt))
		return false;
	if (last->rule && last->rule->above.next_subject)
		return false;
	return yes || prompt->yes_or_no;
}

/* Returns a reason to stop that lies in the text above the prompt or in earlier questions. */
static const char *check_context(const struct answers *answers, const struct prompt *prompt,
				 struct answer *answer)
{
	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++) {
		bool conflict = may_conflict(rule, *answer, prompt);

		if (!conflict && !may_share_its_subject(rule, *answer, prompt))
			continue;
		answer->conflict = rule;
		if (conflict && !is_absent(&rule->match, *answer))
			return explain_conflict(&rule->match);
		answer->needs_gap = true;
		return "a rule matched text above an earlier question and may apply here too";
	}
	if (is_fallback(*answer) && reverses_earlier_answer(answers, prompt, *answer))
		return "this question has already been given a different answer";
	return NULL;
}

/* Whether @answer would go to a prompt that is redirected to a file, where no rule can match it. */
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

static bool is_offered(const char *answer, const struct view *view, const struct prompt *prompt)
{
	if (!prompt->numbered)
		return allows_answer(&prompt->choices, answer);
	if (!*answer || (prompt->yes_or_no && is_yes_or_no(answer)))
		return true;
	/* The prompt may add to the list, as in "or q to quit". The "a" of "a number" does not. */
	if (find_word(prompt->text, answer, true) &&
	    !(equals(span_of(answer), "a") && has_word(prompt->text, "a number|a choice")))
		return true;
	return find_item(view, prompt->list, answer, &(struct span){}) ||
	       are_item_numbers(view, prompt->list, answer);
}

/* Returns a reason not to type @answer, wherever it came from, or NULL. */
static const char *check_answer(const struct answers *answers, const struct view *view,
				const struct prompt *prompt, struct answer *answer)
{
	answer->unprompted = is_unprompted(answers, prompt, *answer);
	if (answer->unprompted)
		return "the command is waiting for input, but the screen shows no question";
	if (answer->why)
		return answer->why;
	answer->not_offered = !answer->keys && !is_offered(answer->text, view, prompt);
	if (answer->not_offered)
		return "the answer is not one of the choices offered";
	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		if (rule->like_regex && !rule->matched && !rule->match.matches &&
		    may_agree(*answer, prompt))
			answer->regex = rule;
	if (answer->regex)
		return "a rule that declines looks like a regex, and has not matched";
	return NULL;
}

/* Returns a reason not to use the matching @rule, or NULL. @other is from from_options(). */
static const char *check_rule(const struct rule *rule, struct answer other,
			      const struct view *view, const struct prompt *prompt)
{
	bool no = !rule->keys && is_no(rule->answer);
	bool asked_for = !prompt->yes_or_no && (view->framed || rule->match.asked_for);

	if (rule->match.place == ABOVE)
		asked_for = prompt->password;
	if (rule->follows && rule->answered && !rule->has_next && !is_yes_or_no(rule->answer))
		return "all the rules that match this question have been used";
	if (!rule->match.same_case && !no && other.text && other.source != FROM_YES &&
	    strcmp(other.text, rule->answer))
		return "a rule matches this question only if letter case is ignored";
	if (rule->secret && !prompt->hides && !asked_for && prompt->kind != MENU)
		return "the matching rule may contain a secret, which this prompt would display";
	if (no && prompt->yes && !prompt->yes_or_no)
		return "a rule says no, but this prompt continues after any answer";
	return NULL;
}

static struct past_question describe(const struct view *view, const struct prompt *prompt,
				     pid_t reader, const char *answer)
{
	uint64_t question = hash_text(reader, prompt->title, is_letter);
	uint64_t asked = hash_text(question, span_of(answer), NULL);

	return (struct past_question){ .text = hash_text(0, trim(span_of(view->text)), NULL),
				       .password = prompt->password && *answer ? asked : 0 };
}

/* Returns a reason to stop if a question, a cycle of questions or a password keeps repeating. */
static const char *find_repetition(const struct answers *answers, struct past_question now)
{
	/* One prompt may take a whole list of answers. */
	size_t rounds = MAX(MAX_ROUNDS, answers->once.count + answers->lines.count +
					answers->rules.count), tries = 0;

	for (size_t i = 0; i < CYCLE_MAX; i++) {
		const struct past_question *past = &answers->past[i];

		if (now.password && past->password == now.password)
			tries++;
		if (!answers->limited && past->text == now.text &&
		    past->repeats >= (rounds - 1) * (i + 1))
			return "this question has been repeated at least 100 times";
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
		return stop_with("the number of answers has reached the limit set by --lines");
	if (prompt->kind == TEXT_EDITOR && !answer.keys)
		return stop_with("this looks like an editor, which needs --keys");
	if (!answer.rule)
		answer = other;
	else if (!answer.why)
		answer.why = check_rule(answer.rule, other, view, prompt);
	if (!answer.rule || !answer.why)
		answer.why = check_context(answers, prompt, &answer) ?: answer.why;
	if (!answer.conflict)
		answer.why = check_answer(answers, view, prompt, &answer);
	if (!answer.why && answer.rule && may_agree(answer, prompt) &&
	    differ(answer, other, prompt))
		answer.another_file = asks_about_another_file(answer.rule, prompt, &answers->files);
	if (answer.another_file)
		answer.why = "a rule names one file, but this question is about another";
	if (!answer.why)
		answer.why = find_repetition(answers, describe(view, prompt, reader, answer.text));
	if (answer.why)
		answer.text = NULL;
	else if (answer.rule && !answer.keys && prompt->yes_or_no)
		answer.text = spell_for(prompt, answer.text);
	if (answer.text && prompt->password && !answer.keys && !is_yes_or_no(answer.text))
		answer.secret = true;
	return answer;
}

/* Records that @rule has answered, and passes its turn to the next rule with the same text. */
static void use_rule(struct rule *rule, const struct prompt *prompt, bool yes)
{
	struct rule *next = rule + 1;

	rule->answered = hash_prompt(prompt);
	if (rule->match.uses_above && !yes)
		rule->declined = prompt->topic;
	if (!rule->has_next)
		return;
	while (strcmp(next->text, rule->text))
		next++;
	rule->waiting = true;
	next->waiting = false;
	next->matched = true;
	next->settled = true;
	next->subject = rule->subject;
}

/*
 * Once a.txt has been named above a question, its own question may be still to come. An answer
 * about data.txt does not change that, even if the no for a.txt gave it.
 */
static void update_announcement(struct rule *rule, const struct rule *answering)
{
	bool replaced = answering && answering != rule && is_covered_by(rule, answering, true);

	if (rule->settled || replaced)
		rule->announced = false;
	else if (rule->match.words_above)
		rule->announced = true;
}

/* Updates the history of a rule after a question, whether or not that rule gave the answer. */
static void update_rule(struct rule *rule, const struct prompt *prompt, struct answer answer)
{
	const struct match *match = &rule->match;
	bool same_answer = !differ(answer, from_rule(rule), prompt);
	/*
	 * A longer rule answers in its place, as one does that a stop has suggested. It must have
	 * this rule's text as whole words, unless this rule is a no.
	 */
	bool covered = answer.rule && is_covered_by(rule, answer.rule, !is_no(rule->answer));

	if (match->matches || (covered && match->place))
		rule->matched = true;
	if (covered && match->place && !match->matches && same_answer && !rule->follows)
		rule->answered = hash_prompt(prompt);
	/* A no for a.txt also matches data.txt, but its own question is still to come. */
	if (match->whole)
		rule->settled = true;
	if (rule->settled || covered)
		rule->unsettled = false;
	else if (match->place && !match->matches && !match->partial)
		rule->unsettled = true;
	update_announcement(rule, answer.rule);
	if (!same_answer && !says_no(answer)) {
		/* A default or a repeated line may agree at a prompt that seems to want a value. */
		bool agreed = may_agree(answer, prompt) || is_fallback(answer);

		if (is_alternative(rule, prompt) || (rule->declines && agreed))
			rule->overruled = true;
	}
	if (rule->above.next_subject)
		rule->declined = 0;
	if (match->matches && match->uses_above)
		rule->subject = rule->above.found;
}

/* Shifts the history along. Each entry's count of repeats stays with its distance from now. */
static void add_to_history(struct past_question past[CYCLE_MAX], struct past_question now)
{
	for (int i = CYCLE_MAX - 1; i >= 0; i--) {
		size_t repeats = past[i].text == now.text ? past[i].repeats + 1 : 0;

		past[i] = i ? past[i - 1] : now;
		past[i].repeats = repeats;
	}
}

void use_answer(struct answers *answers, const struct view *view, const struct prompt *prompt,
		pid_t reader, struct answer answer)
{
	bool yes = says_yes(answer, prompt), chosen = !is_fallback(answer);

	for (struct rule *rule = answers->rules.items; rule < answers->rules.end; rule++)
		update_rule(rule, prompt, answer);
	if (answer.rule) {
		use_rule(answer.rule, prompt, yes);
		learn_named_file(answer.rule, prompt, &answers->files);
	}
	/* A rule with "..." declines one subject, and the same prompt may return for another. */
	if (chosen && !yes && !(answer.rule && answer.rule->match.uses_above))
		allocated(tsearch(tree_key(prompt), &answers->declined, compare_hashes));
	answers->last = chosen && prompt->yes_or_no ? answer : (struct answer){};
	if (answer.source == FROM_ANSWER)
		answers->once.used++;
	else if (answer.source == FROM_LINE)
		answers->lines.used++;
	answers->given++;
	add_to_history(answers->past, describe(view, prompt, reader, answer.text));
}
