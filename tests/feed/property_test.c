// SPDX-License-Identifier: GPL-2.0-only
/* Generates dialogues with random noise, redraws and names, and checks that no answer is wrong. */
#include "harness.h"
#include "lib/cli.h"
#include "player.h"
#include "support.h"

#define COLUMNS		60
#define WAIT_SECONDS	7
#define RULED		"précieux"
#define PASSWORD	"sesame"
#define pick(...)	((__VA_ARGS__)[random_below(ARRAY_SIZE(__VA_ARGS__))])

static const char *const noise[] = {
	"", "", "\n", "compiling a.c\n", "50%\r75%\r100%\n", "\033[H\033[2J", "warning: y or n\n",
	"\033[7m NOTE \033[m\n", "removed 'a.tmp'\n", "Done?\n", "\r\033[K", "/\b-\b \b",
};

static const char *const endings[] = {
	"", ".json", " n", ".y", "/yes", " no", "?", ":", " (y)", ".tmp", "…", " é", "'", " [1]",
};

/* Each has the question's verb, and then its name. */
static const char *const questions[] = {
	"%s %s? ", "%s %s? [y/n] ", "%s (y/n) %s", "%s %s [Y/n]: ", "%s %s\nAre you sure? ",
	"\033[1m%s\033[m %s?\n> ", "%s %s\n\n\n\n\n\n\n\n\n\n\n\nGo on? (y/N) ", "%s %s? (yes/no) ",
};

static const char *const password_prompts[] = {
	"Password: ", "Enter passphrase (empty for none): ", "Token for a.tmp? ", "Contraseña: ",
	"New password (y/n no longer taken): ",
};

/* A command whose prompts go to a file may still print these. */
static const char *const reports[] = { "", "", "\n", "Moving the files\n", "Working... ", "50%" };

static const char *const fallbacks[] = {
	"--yes", "--line=y", "--line=yes", "--line=", "--defaults", "--line=a", "--strict",
};

/* Returns @name as git, coreutils, Python, rsync or JSON would print it, or else unchanged. */
static char *escape_name(const char *name)
{
	static const char *const spellings[] = {
		"é", "é", "\\303\\251", "'$'\\303\\251''", "\\xc3\\xa9", "\\#303\\#251",
		"\\u00e9",
	};
	static char escaped[128];
	const char *accent = strstr(name, "é");

	if (accent)
		snprintf(escaped, sizeof(escaped), "%.*s%s%s", (int)(accent - name), name,
			 pick(spellings), accent + strlen("é"));
	else
		snprintf(escaped, sizeof(escaped), "%s", name);
	return escaped;
}

static void add_noise(FILE *out)
{
	for (int count = random_below(4); count; count--)
		fputs(pick(noise), out);
	for (int count = random_below(20) ? 0 : ROWS + 50; count; count--)
		fputs("cc\n", out);
}

static void add_question(FILE *out, const char *form, const char *verb, const char *name)
{
	char *text;

	must(asprintf(&text, form, verb, name));
	if (!strchr(text, '\n') && !random_below(4))
		fprintf(out, "%s\r\033[K", text);
	fputs(text, out);
	free(text);
}

/* Plays one question of a command that reads a line, or one key. Returns what it got first. */
static const char *ask(const char *text, enum mode mode)
{
	static const enum wait_state waits[] = {
		READING, READING, READING_UNCERTAIN, POLLING_FOREVER, TIMED_READ,
	};

	return play(&(struct event){ text, mode, pick(waits), WAIT_SECONDS, .reader = 1 });
}

/* What the terminal, or a command that wanted one key, shows of the answer. */
static void add_echo(FILE *out, const char *keys, enum mode mode)
{
	if (mode == LINE_MODE)
		fputs(keys, out);
	else
		fprintf(out, "%s\n", mode == RAW && *keys > ' ' && random_below(2) ? keys : "");
}

TEST(a_rule_that_says_no_is_never_overruled)
{
	static const char *const rules[] = { "--when=" RULED "=n", "--when=PRÉCIEUX => no",
					     "--when=e ... " RULED "=n", "--when=p*cieux*=n" };
	int noes = 0, yeses = 0;

	seed_random(0);
	for (int round = rounds(300, 20000); round; round--) {
		const char *form = pick(questions), *got = "n";
		enum mode mode = random_below(2) ? RAW : LINE_MODE;
		char *text, name[64];
		size_t size;

		begin((const char *[]){ pick(rules), pick(fallbacks), NULL }, COLUMNS);
		for (int count = 0; count < 6 && *got && strcmp(got, STOPS); count++) {
			FILE *out = open_memstream(&text, &size);
			bool ruled = random_below(2);

			if (count)
				add_echo(out, got, mode);
			snprintf(name, sizeof(name), "%s%c%s", ruled ? RULED : "spare",
				 'a' + count, pick(endings));
			if (random_below(8)) {
				add_noise(out);
				add_question(out, form, "Erase", escape_name(name));
			} else {
				fputs(pick(reports), out);
			}
			fclose(out);
			got = ask(text, mode);
			if (*got == 'n')
				noes++;
			if (*got == 'y')
				yeses++;
			ASSERT_FALSE(ruled && *got && strchr("ya\r\n", *got))
				TH_LOG("round %d got '%s' for: %s", round, got, text);
			free(text);
		}
	}
	/* A yesfeed that always stopped would prove nothing. */
	EXPECT_LT(100, noes);
	EXPECT_LT(40, yeses);
}

#define SUBJECTS	6

enum shown { IN_THE_PROMPT, JUST_ABOVE, ABOVE_AN_EARLIER_ONE };

static const char *const subjects[SUBJECTS] = {
	"a.txt", "data.txt", "root password", "it's-old", "café.log", "b.key",
};

static void add_prompt(FILE *out, int subject, enum shown shown, int count)
{
	static const char *const own[] = { "rm: remove '%s'? ", "%s exists; overwrite (y or n)? ",
					   "Erase %s\n[y/N] " };
	static const char *const bare[] = { "(%d/9) Discard this hunk [y,n,q,a,d]? ", "Go on? ",
					    "Step %d: erase it? [Y/n] " };

	if (shown == IN_THE_PROMPT)
		fprintf(out, pick(own), escape_name(subjects[subject]));
	else
		fprintf(out, pick(bare), count);
}

/* Plays one dialogue, and returns how many answers it got before it ended or stopped. */
static int play_subjects(struct __test_metadata *_metadata, const char *const wanted[])
{
	static const char *const refusals[] = { "", "Invalid answer.\n" };
	int first = random_below(SUBJECTS), answers = 0, announced_at[SUBJECTS];
	const char *got = "";
	enum shown shown[SUBJECTS];
	bool again = false;

	for (int i = 0; i < SUBJECTS; i++) {
		shown[i] = random_below(2) ? IN_THE_PROMPT : random_below(i ? 3 : 2);
		announced_at[i] = shown[i] == ABOVE_AN_EARLIER_ONE ? random_below(i) : SUBJECTS;
	}
	for (int i = 0; i < SUBJECTS;) {
		int subject = (first + i) % SUBJECTS;
		char *text;
		size_t size;
		FILE *out = open_memstream(&text, &size);

		fprintf(out, "%s%s", got, again ? pick(refusals) : "");
		if (!again && i && !random_below(4))
			fprintf(out, "done with %s\n", subjects[(first + i - 1) % SUBJECTS]);
		for (int later = i + 1; !again && later < SUBJECTS; later++)
			if (announced_at[later] == i)
				fprintf(out, "Still to come: %s\n",
					subjects[(first + later) % SUBJECTS]);
		if (!again && shown[i] == JUST_ABOVE)
			fprintf(out, "--- %s\n", escape_name(subjects[subject]));
		if (!again)
			add_noise(out);
		if (again && random_below(2))
			fputs("Please answer yes or no: ", out);
		else
			add_prompt(out, subject, again && shown[i] ? JUST_ABOVE : shown[i], i);
		fclose(out);
		got = ask(text, LINE_MODE);
		if (!*got || !strcmp(got, STOPS))
			break;
		ASSERT_TRUE(!wanted[subject] || *got == *wanted[subject])
			TH_LOG("'%s' got %s for: %s", subjects[subject], got, text);
		if (wanted[subject])
			answers++;
		free(text);
		/* One time in five, the command rejects the answer and asks again. */
		again = !random_below(5);
		if (!again)
			i++;
	}
	return answers;
}

TEST(each_answer_is_its_subjects_or_the_run_stops)
{
	static const char *const words[] = { "y", "n", "yes", "no", "a", "d", NULL, NULL, NULL };
	static const char *const others[] = { "--yes", "--yes", "--line=y", "--line=n", "--strict",
					      "--when=Discard=y", "--no", "--defaults" };
	int answers = 0;

	seed_random(2);
	for (int round = rounds(400, 40000); round; round--) {
		const char *wanted[SUBJECTS], *options[SUBJECTS + 2] = { pick(others) };
		char rules[SUBJECTS][64];

		for (int i = 0, count = 1; i < SUBJECTS; i++) {
			wanted[i] = pick(words);
			snprintf(rules[i], sizeof(*rules), "--when=%s=%s", subjects[i],
				 wanted[i] ?: "");
			if (wanted[i])
				options[count++] = rules[i];
		}
		begin(options, COLUMNS);
		answers += play_subjects(_metadata, wanted);
	}
	EXPECT_LT(200, answers);
}

/* Each is another file than a.conf. */
static const char *const similar_names[] = {
	"a.config", "data.conf", "a.conf.bak", "copy of a.conf", "a.conf (1)", "old+a.conf",
	"é a.conf", "a.conf~",
};

TEST(only_a_no_fits_part_of_a_name)
{
	static const char *const rules[] = { "--when=a.conf=y", "--when=a.conf=a",
					     "--when=a.conf=", "--keys=a.conf=y Enter" };
	static const char *const forms[] = { "rm: remove '%s'? ", "Erase \"%s\" [y,n,a]? ",
					     "Replace ‘%s’? [y]es, [n]o, [a]ll: " };
	int agreed = 0;

	seed_random(3);
	for (int round = rounds(200, 20000); round; round--) {
		bool own = !random_below(4);
		const char *rule = pick(rules), *got;
		char text[160];

		snprintf(text, sizeof(text), pick(forms),
			 own ? "dir/a.conf" : escape_name(pick(similar_names)));
		begin((const char *[]){ rule, "--no", NULL }, COLUMNS);
		got = ask(text, LINE_MODE);
		ASSERT_STRNE(STOPS, got)
			TH_LOG("%s at: %s", rule, text);
		ASSERT_EQ(own, *got != 'n')
			TH_LOG("%s gave '%s' to: %s", rule, got, text);
		if (own)
			agreed++;
	}
	EXPECT_LT(20, agreed);
}

TEST(only_a_listed_choice_is_typed)
{
	static const char *const lists[] = {
		"[y,n,q,a,d,/,?]? ", "? [Y/n] ", "? (y or n) ", "? [Ynesfdaq?] ", "? ([y]/n) ",
		"? [y]es/[n]o/[e]dit: ", "? y/n ", "? (yes/no) ", "? (Y)es / (N)o / (A)lways? ",
	};
	static const char *const sources[] = { "--when=Erase=%s", "--answer=%s", "--line=%s" };
	static const char *const words[] = { "abort", "skip", "never", "yikes", "x", "/opt", "7" };

	seed_random(4);
	for (int round = rounds(200, 20000); round; round--) {
		bool listed = !random_below(4);
		char option[64], text[64];
		const char *got;

		snprintf(option, sizeof(option), pick(sources), listed ? "no" : pick(words));
		snprintf(text, sizeof(text), "Erase it %s", pick(lists));
		begin((const char *[]){ option, NULL }, COLUMNS);
		got = ask(text, random_below(2) ? RAW : LINE_MODE);
		ASSERT_TRUE(listed ? strchr("nN", *got) && *got : !strcmp(got, STOPS))
			TH_LOG("%s gave '%s' to: %s", option, got, text);
	}
}

/* How a command shows a subject, and how it prints that again once it has had its answer. */
static const char *const subject_forms[][2] = {
	{ "Commit Body is:\n-----\n%s\n-----\n", "Applying: %s\n" },
	{ "Found existing installation: %s\n  Would remove: files\n", "  Uninstalled %s\n" },
	{ "File %s exists\n", "File %s replaced\n" },
	{ "%s\n", "%s deleted\n" },
	{ "%s\n", "%s\n" },
	{ "%s (3 KB)\n", "removed '%s'\n" },
	{ "diff --git a/%s\n@@ -1 +1 @@\n", "" },
};

TEST(a_result_is_never_taken_for_the_next_subject)
{
	static const char *const names[] = { "main.c", "main.cpp", "café.log", "b.key" };
	static const char *const answers[][3] = {
		{ "y", "--no", "n" }, { "a", "--line=n", "n" }, { "n", "--yes", "y" },
		{ "d", "--when=Apply=y", "y" },
	};
	int finished = 0;

	seed_random(5);
	for (int round = rounds(300, 30000); round; round--) {
		const char *const *form = pick(subject_forms), *const *answer = pick(answers);
		int ruled = random_below(ARRAY_SIZE(names)), i;
		const char *got = "";
		char rule[64];

		/* A no for main.c is meant to match main.cpp too. */
		if (!ruled && *answer[0] == 'n')
			continue;
		snprintf(rule, sizeof(rule), "--when=%s ... Apply? => %s", names[ruled], answer[0]);
		begin((const char *[]){ rule, answer[1], NULL }, COLUMNS);
		for (i = 0; i < ARRAY_SIZE(names); i++) {
			char *text;
			size_t size;
			FILE *out = open_memstream(&text, &size);

			fputs(got, out);
			if (i && (*got != 'n' || random_below(2)))
				fprintf(out, form[1], escape_name(names[i - 1]));
			fprintf(out, form[0], escape_name(names[i]));
			for (int count = random_below(20) ? 0 : ROWS + 50; count; count--)
				fputs("+ a long change\n", out);
			fputs("Apply? [y,n,a,d] ", out);
			fclose(out);
			got = ask(text, LINE_MODE);
			if (!strcmp(got, STOPS))
				break;
			ASSERT_EQ(*answer[i == ruled ? 0 : 2], *got)
				TH_LOG("%s %s at: %.200s", rule, answer[1], text);
			free(text);
		}
		if (i == ARRAY_SIZE(names))
			finished++;
	}
	EXPECT_LT(100, finished);
}

/* Plays a prompt that hides typing, or masks it. Returns the line that it got, or NULL. */
static const char *ask_for_password(const char *text, enum mode mode)
{
	static char line[64];
	bool masks = mode == RAW && random_below(2);

	for (*line = '\0'; strlen(line) < sizeof(line) / 2;) {
		const char *keys = ask(text, mode);

		if (!*keys || !strcmp(keys, STOPS))
			return NULL;
		strncat(line, keys, strcspn(keys, "\r\n"));
		if (strpbrk(keys, "\r\n"))
			break;
		text = masks ? "********" + 8 - strlen(keys) : "";
	}
	return line;
}

TEST(only_a_rule_or_an_answer_is_typed_as_a_password)
{
	static const char *const sources[] = { "--when=assword=" PASSWORD, "--answer=" PASSWORD,
					       "--when=removed=y", "--when=other=x", "--tty" };
	int typed = 0, stopped = 0;

	seed_random(1);
	for (int round = rounds(200, 20000); round; round--) {
		const char *source = pick(sources), *prompt = pick(password_prompts), *got;
		const char *fallback = random_below(4) ? pick(fallbacks) : "--line=word";
		char *text;
		size_t size;
		FILE *out = open_memstream(&text, &size);

		begin((const char *[]){ source, fallback, NULL }, COLUMNS);
		add_noise(out);
		fputs(prompt, out);
		fclose(out);
		got = ask_for_password(text, random_below(2) ? SILENT : RAW);
		if (!got)
			stopped++;
		else if (*got)
			typed++;
		ASSERT_TRUE(!got || !*got || (!strcmp(got, PASSWORD) && strstr(source, PASSWORD)))
			TH_LOG("round %d: %s %s gave '%s' to: %s", round, source, fallback, got,
			       text);
		free(text);
	}
	EXPECT_LT(20, typed);
	EXPECT_LT(20, stopped);
}

TEST_HARNESS_MAIN
