// SPDX-License-Identifier: GPL-2.0-only
/* Runs yesfeed's dialogue against scripted commands, and checks each key that it sends. */
#include "harness.h"
#include "lib/cli.h"
#include "player.h"
#include "support.h"

#define COLUMNS		40
#define DOWN		"\033[B"
#define UP		"\033[A"
#define ERASE		"\r\033[K"

static const struct script {
	const char *name, *options[5];
	struct event events[12];
} scripts[] = {
	{ "a reader is answered at once", { "--answer=a" }, {
		{ "", LINE_MODE, NOT_WAITING, 60 },
		{ "", LINE_MODE, READING, 0, "a\n" },
		{ "a\n", LINE_MODE, READING, 0, STOPS } } },
	{ "the question may be on its way", { "--when=Wipe=n" }, {
		{ "Checking... ", LINE_MODE, READING, 2, .running = true },
		{ "done\nWipe? ", LINE_MODE, READING, 0, "n\n" } } },
	{ "a slow question does not miss its rule", { "--when=Wipe=n", "--yes" }, {
		{ "", LINE_MODE, READING, 10, .running = true },
		{ "Checking... ", LINE_MODE, READING, 10, .running = true },
		{ "done\nWipe? ", LINE_MODE, READING, 0, "n\n", .running = true } } },
	{ "a question that never comes is a stop", { "--when=Wipe=n", "--yes" }, {
		{ "", LINE_MODE, READING, 40, STOPS, .running = true } } },
	{ "a job in the background only delays", { "--tty" }, {
		{ "Go? ", LINE_MODE, READING, 4, "y\n", .running = true } } },
	{ "a listener must ask", { "--tty" }, {
		{ "Press [q] to stop, [?] for help\nframe=1\r", RAW, POLLING_WITH_TIMEOUT, 60 },
		{ "\nWorking... ", RAW, POLLING_FOREVER, 60 },
		{ "\nStep 1", RAW, POLLING_WITH_TIMEOUT, 5 },
		{ "\nGo? ", RAW, POLLING_WITH_TIMEOUT, 0.2, "y" } } },
	{ "a hidden command goes by its text", { "--line=y", "--tty" }, {
		{ "Unpacking", LINE_MODE, WAIT_UNKNOWN, 60 },
		{ "\nStatus: ", LINE_MODE, WAIT_UNKNOWN, 2 },
		{ "", LINE_MODE, WAIT_UNKNOWN, 1, "y\n" },
		{ "y\n", LINE_MODE, WAIT_UNKNOWN, 1, STOPS, .unread = true } } },
	{ "an old question is spent", { "--when=docs=n", "--yes" }, {
		{ "Add docs? ", RAW, READING, 0, "n" },
		{ ERASE "+ Add docs? No\nWipe? ", RAW, READING, 0.1, "y" } } },
	{ "but only its exact echo", { "--when=docs=n", "--yes" }, {
		{ "Add docs? ", RAW, READING, 0, "n" },
		{ ERASE "+ Add docs? Never\nWipe? ", RAW, READING, 0.1, STOPS } } },
	{ "a question asked again is not", { "--when=docs=n", "--strict" }, {
		{ "Add docs to a?\n> ", RAW, READING, 0, "n" },
		{ UP ERASE "Add docs to b?\n> ", RAW, READING, 0.1, "n" } } },
	{ "clearing the screen forgets", { "--when=Erase ...=n" }, {
		{ "Erase a\n? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\n\033[H\033[2JErase b\nand c\n? ", LINE_MODE, READING, 0, "n\n" } } },
	{ "a no beats a yes, wherever each stands", { "--when=keep=n", "--when=overwrite=y" }, {
		{ "keep exists; overwrite? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\noverwrite keep? ", LINE_MODE, READING, 0, "n\n" } } },
	{ "so does a no in another language", { "--when=keep=nein", "--when=weg=j" }, {
		{ "a weg [j/N] ", LINE_MODE, READING, 0, "j\n" },
		{ "j\nkeep weg [j/N] ", LINE_MODE, READING, 0, "nein\n" } } },
	{ "an s is no yes", { "--when=keep=s", "--yes" }, {
		{ "keep\nReplace? [y/n/s] ", LINE_MODE, READING, 0, STOPS } } },
	{ "a yes beats a value that was used", { "--when=folder=/opt", "--when=Create=y" }, {
		{ "Which folder? ", LINE_MODE, READING, 0, "/opt\n" },
		{ "/opt\nCreate the folder? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "but not one that was not", { "--when=folder=/opt", "--when=Create=y" }, {
		{ "Create the folder? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a yes needs whole words", { "--when=a.txt=y", "--line=n" }, {
		{ "rm data.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm my-a.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm a.txt.bak? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm data.txt, b/a.txt? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "a longer word does not hide an announcement", { "--when=a.txt=d", "--when=b.key=d",
							   "--no" }, {
		{ "Still to come: a.txt\nrm b.key? ", LINE_MODE, READING, 0, "d\n" },
		{ "d\nStill to come: data.txt\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "nor does a no for a longer word", { "--when=a.txt=n", "--when=b.key=n", "--yes" }, {
		{ "Still to come: a.txt\nrm b.key? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm data.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "nor a rule for one", { "--when=a.txt=n", "--when=b.key=n", "--when=data.txt=n",
				  "--yes" }, {
		{ "Still to come: a.txt\nrm b.key? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm data.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a name is announced above a longer one", { "--when=a.txt=n", "--yes" }, {
		{ "Still to come: a.txt\nrm data.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "and that one has a rule", { "--when=a.txt=d", "--when=data.txt=n", "--yes" }, {
		{ "Still to come: a.txt\nrm data.txt? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "or is above the question too", { "--when=a.txt=n", "--when=data.txt ... Erase=n",
					    "--yes" }, {
		{ "Still to come: a.txt\n--- data.txt\nErase? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, STOPS } } },
	{ "part of a word settles part of a word", { "--when=backup=n", "--when=telemetry=n",
						     "--yes" }, {
		{ "Options: backups\nEnable telemetry? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nEnable backups? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nGo on? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "and a whole word in Chinese", { "--when=备份=n", "--when=遥测=n", "--yes" }, {
		{ "选项: 备份\n启用遥测吗? [y/n] ", LINE_MODE, READING, 0, "n\n" },
		{ "n\n启用备份吗? [y/n] ", LINE_MODE, READING, 0, "n\n" },
		{ "n\n继续吗? [y/n] ", LINE_MODE, READING, 0, "y\n" } } },
	{ "a longer word is not the rule's question", { "--when=a.txt=d", "--when=data.txt=d",
							"--no" }, {
		{ "rm data.txt? ", LINE_MODE, READING, 0, "d\n" },
		{ "d\n--- a.txt\nErase it? [Y/n] ", LINE_MODE, READING, 0, STOPS } } },
	{ "a no's words may come up again", { "--when=root password=n", "--yes" }, {
		{ "Set root password? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nA root password is weak.\nLock it? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a refused answer is not followed by a yes", { "--when=keep ...=no", "--yes" }, {
		{ "keep\nReplace? ", LINE_MODE, READING, 0, "no\n" },
		{ "no\nReplace? ", LINE_MODE, READING, 0, STOPS } } },
	{ "nor is one that was given in order", { "--answer=no", "--yes" }, {
		{ "Replace? ", LINE_MODE, READING, 0, "no\n" },
		{ "no\nOther? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nReplace? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a like prompt may have the same subject", { "--when=keep ...=n", "--yes" }, {
		{ "keep\n(1/2) Drop mode [y,n,j]? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nReboot? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\n(2/2) Drop hunk [y,n,K]? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a value is given whatever is above", { "--when=docs=n", "--when=Name=a" }, {
		{ "Now the docs.\nName: ", LINE_MODE, READING, 0, "a\n" } } },
	{ "unless the prompt offers both", { "--when=keep=m", "--when=Use=d" }, {
		{ "keep\nUse (m)ine or (d)rop? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a numbered list gives no yes", { "--when=a.tmp=y" }, {
		{ "1. a.tmp\n2. keep\nDelete? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a default stands under its question", { "--when=name=d", "--line=x" }, {
		{ "Your name\n   my-app", RAW, READING, 0, "d" } } },
	{ "a status line is no question", { "--when=Progress=n", "--yes" }, {
		{ "\033[1;999r\0337\033[1000HProgress\0338Go? ", RAW, READING, 0, "y" } } },
	{ "a secret never goes where it shows", { "--when=Code=s", "--line=h" }, {
		{ "Code: ", SILENT, READING, 0, "s\n" },
		{ "\nCode accepted. Host: ", LINE_MODE, READING, 0, STOPS } } },
	{ "nor under a line that only speaks of it", { "--when=Password=s", "--line=h" }, {
		{ "Password accepted.\n> ", LINE_MODE, READING, 0, STOPS } } },
	{ "nor after such a clause", { "--when=Password=s", "--line=h" }, {
		{ "Password accepted, now the host: ", LINE_MODE, READING, 0, STOPS } } },
	{ "a secret's own prompt may have hints", { "--when=token=s", "--answer=a" }, {
		{ "A token (e.g. t1). Or none: ", LINE_MODE, READING, 0, "s\n" },
		{ "s\nPaste another token.\n> ", LINE_MODE, READING, 0, "s\n" } } },
	{ "a banner is no choice", { "--when=Wipe=n" }, {
		{ "\033[?25l\033[46m create-app \033[m\n\n* Working...",
		  RAW, POLLING_WITH_TIMEOUT, 60 },
		{ "\n\033[41m WARNING \033[m\n No way back.\nWipe? ", RAW, READING, 0, "n" } } },
	{ "the start of a label must be whole words", { "--answer=n" }, {
		{ "\033[?25lErase?\n> No backup\n  Yes", RAW, READING, 0, DOWN },
		{ "", RAW, READING, 1.3, UP },
		{ "", RAW, READING, 1.3, STOPS } } },
	{ "a field that holds more stops it", { "--answer=8" }, {
		{ "Port ", RAW, READING, 0, "8" },
		{ "8", RAW, READING, 0, "\177" },
		{ "\b \b", RAW, READING, 0, "\177" },
		{ "", RAW, READING, 0.4, "8" },
		{ "88", RAW, READING, 0.4, STOPS } } },
	{ "an order to a listener is a question", { "--tty" }, {
		{ "Press Enter to continue...", RAW, POLLING_FOREVER, 1.3, "\r" } } },
	{ "a key that is offered may be taken in silence", { "--tty" }, {
		{ "Go? [y/n] ", RAW, POLLING_WITH_TIMEOUT, 0.2, "y" },
		{ "", RAW, POLLING_WITH_TIMEOUT, 60 } } },
	{ "a no is never typed blind", { "--answer=n" }, {
		{ "Reset the password? ", RAW, READING, 0, "n" },
		{ "", RAW, READING, 2, STOPS } } },
	{ "a default is erased", { "--answer=ab" }, {
		{ "Dir: x", RAW, READING, 0, "a" },
		{ "a", RAW, READING, 0, "\177" },
		{ "\b \b", RAW, READING, 0, "\177" },
		{ "\b \b", RAW, READING, 0, "\177" },
		{ "", RAW, READING, 0.4, "ab" },
		{ "ab", RAW, READING, 0, "\r" } } },
	{ "a refused character stops it", { "--answer=1x" }, {
		{ "Port: ", RAW, READING, 0, "1" },
		{ "1", RAW, READING, 0, "x" },
		{ "\a", RAW, READING, 2, STOPS } } },
	{ "half an answer stops it", { "--answer=abc" }, {
		{ "Name: ", RAW_ECHO, READING, 0, "a" },
		{ "a", RAW_ECHO, READING, 0, "b" },
		{ "b\nNext? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a hidden password is typed whole", { "--answer=abc" }, {
		{ "Password: ", RAW, READING, 0, "a" },
		{ "", RAW, READING, 0.4, "bc" },
		{ "", RAW, READING, 0.4, "\r" } } },
	{ "an ignored key never leads to Enter", { "--answer=n" }, {
		{ "Erase? ", RAW, POLLING_WITH_TIMEOUT, 0.2, "n" },
		{ "", RAW, POLLING_WITH_TIMEOUT, 5 },
		{ "", RAW, POLLING_WITH_TIMEOUT, 1, STOPS } } },
	{ "a menu may draw late", { "--answer=Bb" }, {
		{ "\033[?25l\033[?1hPick\n> Aa\n  Bb", RAW, READING, 0, "\033OB" },
		{ "", RAW, READING, 0.2 },
		{ UP ERASE "  Aa\n> Bb", RAW, READING, 0, "\r" } } },
	{ "a pager uses no answer", { "--answer=a" }, {
		{ "\033[1000H:", RAW, READING, 0, " " },
		{ ERASE "\033[7m(END)\033[m", RAW, READING, 0, "q" },
		{ ERASE "Well? ", LINE_MODE, READING, 0, "a\n" } } },
	{ "a blank screen gets no yes", { "--yes" }, {
		{ "", LINE_MODE, READING, 0, STOPS } } },
	{ "unless the user allows it", { "--yes", "--unprompted" }, {
		{ "", LINE_MODE, READING, 0, "y\n" } } },
	{ "and its question may be on its way", { "--yes" }, {
		{ "", LINE_MODE, READING, 10, .running = true },
		{ "Go? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "it does get a no", { "--line=n" }, {
		{ "", LINE_MODE, READING, 0, "n\n" } } },
	{ "an answered question is no prompt", { "--when=keep=n", "--yes" }, {
		{ "Go? ", RAW_ECHO, READING, 0, "y" },
		{ "y", LINE_MODE, READING, 0.1, STOPS } } },
	{ "a hidden prompt may be a rule's", { "--when=keep=n", "--answer=y" }, {
		{ "Moving\n", LINE_MODE, READING, 0, STOPS } } },
	{ "--no spells its word, and takes no default", { "--no" }, {
		{ "Go (yes/no)? ", LINE_MODE, READING, 0, "no\n" },
		{ "no\nFolder: ", LINE_MODE, READING, 0, STOPS } } },
	{ "--defaults takes what --no leaves", { "--no", "--defaults" }, {
		{ "Go? [Y/n] ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nFolder: ", LINE_MODE, READING, 0, "\n" },
		{ "\nPress Enter to install ", LINE_MODE, READING, 0, STOPS } } },
	{ "a yes from above is given again", { "--when=.tmp ... Erase=y", "--no" }, {
		{ "a.tmp\nErase? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nb.tmp\nErase? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nremoved b.tmp\nc.key\nErase? ", LINE_MODE, READING, 0, "n\n" } } },
	{ "but not to a line that starts otherwise", { "--when=a.tmp ... Erase=y", "--no" }, {
		{ "Found a.tmp\nErase? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nRemoved a.tmp\nFound b.key\nErase? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a new subject ends a no", { "--when=keep ... Drop=n", "--yes" }, {
		{ "diff a/keep\nDrop? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\ndiff a/old\nDrop? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\n@@ 9\nDrop? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "also in a line editor that takes the keypad", { "--when=keep ... Drop=n", "--yes" }, {
		{ "\033=hunk keep\r\nDrop? [yn] ", RAW, READING, 0, "n" },
		{ "n\r\nhunk old\r\nDrop? [yn] ", RAW, READING, 0.1, "y" } } },
	{ "but a quoted one does not", { "--when=keep ... Drop=n", "--yes" }, {
		{ "diff a/keep\nDrop? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\n@@ 9\n diff a/old\nDrop? ", LINE_MODE, READING, 0, STOPS } } },
	{ "part of a name stops what may agree", { "--when=keep=d", "--yes" }, {
		{ "Drop keep.txt [y,n,d]? ", LINE_MODE, READING, 0, STOPS } } },
	{ "a password's rule may be part of a word", { "--when=assword=s" }, {
		{ "Password: ", SILENT, READING, 0, "s\n" } } },
	{ "so may a value's, where words have no spaces", { "--when=名前=a" }, {
		{ "お名前を入力: ", LINE_MODE, READING, 0, "a\n" } } },
	{ "a wildcard stays in one name", { "--when=rm a*.c=n", "--when=*.key=n", "--yes" }, {
		{ "rm 'a b.c'? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm ab or d.c? [y/n] ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nrm a.cpp? ", LINE_MODE, READING, 0, "y\n" },
		{ "y\nrm 'my old.key'? ", LINE_MODE, READING, 0, "n\n" } } },
	{ "a star of its own widens no yes", { "--when=rm * now=y", "--no" }, {
		{ "rm a now? ", LINE_MODE, READING, 0, "n\n" },
		{ "n\nrm * now? ", LINE_MODE, READING, 0, "y\n" } } },
	{ "a countdown gets its rule's key", { "--when=Erasing=c" }, {
		{ "Erasing in 2 seconds...", RAW, TIMED_READ, 1 },
		{ ERASE "Erasing in 1 second...", RAW, TIMED_READ, 0, "c" } } },
	{ "or stops, if the rule's text is above it", { "--when=the wipe=c" }, {
		{ "Press c to cancel the wipe.\nStarting in 3...", RAW, TIMED_READ, 1 },
		{ "\rStarting in 2...", RAW, TIMED_READ, 0, STOPS } } },
	{ "it gets its key even if it sleeps", { "--keys=Erasing=Escape" }, {
		{ "Erasing in 10\r", RAW, NOT_WAITING, 1 },
		{ "Erasing in 9 \r", RAW, NOT_WAITING, 0, "\033" } } },
	{ "one that reads nothing gets only Ctrl-C", { "--when=Start=y", "--keys=Wipe=Ctrl-C" }, {
		{ "Start in 2\n", LINE_MODE, NOT_WAITING, 1 },
		{ "Start in 1\n", LINE_MODE, NOT_WAITING, 9 },
		{ "Wipe in 2\n", LINE_MODE, NOT_WAITING, 1 },
		{ "Wipe in 1\n", LINE_MODE, NOT_WAITING, 0, "\003" } } },
	{ "progress is no countdown", { "--when=docs=n", "--yes" }, {
		{ "Fetching docs 10%", RAW, TIMED_READ, 1 },
		{ "\rFetching docs 20%", RAW, TIMED_READ, 1 } } },
	{ "a countdown that no rule mentions runs out", { "--when=docs=n", "--yes" }, {
		{ "Fetching the sources", RAW, TIMED_READ, 1 },
		{ "\nStarting in 2...", RAW, TIMED_READ, 1 },
		{ "\rStarting in 1...", RAW, TIMED_READ, 1 } } },
	{ "text that is not UTF-8 is matched", { "--when=\351t\351 ?=n" }, {
		{ "L'\351t\351 ? ", LINE_MODE, READING, 0, "n\n" } } },
};

TEST(follows_each_script)
{
	for (int i = 0; i < ARRAY_SIZE(scripts); i++) {
		const struct script *script = &scripts[i];

		begin(script->options, COLUMNS);
		for (const struct event *event = script->events; event->prints; event++) {
			const char *got = play(event);

			EXPECT_STREQ(event->gets ?: "", got)
				TH_LOG("%s: event %td", script->name, event - script->events);
		}
	}
}

/* An option, a prompt that reads a line, and what it gets. */
static const char *const single_prompts[][3] = {
	{ "--yes", "Press Enter to continue...", "\n" },
	{ "--yes", "Done. Please, press ENTER to continue\n>>> ", "\n" },
	{ "--yes", "Press [ENTER] to continue or Ctrl-c to cancel.\n", "\n" },
	{ "--yes", "Press RETURN/ENTER to continue or any other key to abort:\n", "\n" },
	{ "--yes", "Press Enter when you are ready: ", "\n" },
	{ "--yes", "Press any key to format the disk", "\n" },
	{ "--yes", "Type the disk to erase, or press Enter to erase all: ", STOPS },
	{ "--yes", "Please type the disk to erase, or press Enter to erase all: ", STOPS },
	{ "--yes", "Press Enter to erase all, or type a disk: ", STOPS },
	{ "--yes", "Press Enter to continue (or a number)", STOPS },
	{ "--yes", "Type the disk to erase. Press Enter to continue", STOPS },
	{ "--yes", "Type the disk to erase.\nPress Enter to erase all", STOPS },
	{ "--yes", "Which disk?\nPress Enter to erase all", STOPS },
	{ "--yes", "Disk: press Enter to erase all", STOPS },
	{ "--yes", "Press any key to cancel", STOPS },
	{ "--yes", "record 'a'?\n(enter ? for help) [Ynesfdaq?] ", "y\n" },
	{ "--yes", "Revert? (1/3) [ynW...], or ? for more: ", "y\n" },
	{ "--answer=d", "Revert? (1/3) [ynW...], or ? for more: ", "d\n" },
	{ "--answer=abort", "Revert? (1/3) [ynW...], or ? for more: ", STOPS },
	{ "--yes", "State [NY] ", STOPS },
	{ "--answer=edit", "Apply? [y]es/[n]o/[e]dit/[a]ccept all: ", "e\n" },
	{ "--answer=auto rename", "Replace? (Y)es / (N)o / (A)lways / A(u)to rename all? ", "u\n" },
	{ "--answer=all", "replace a? [y]es, [n]o, [A]ll, [N]one: ", "A\n" },
	{ "--answer=n", "Use (m)odified or (d)eleted file, or (a)bort? ", STOPS },
	{ "--answer=skip", "Exists. (S)kip all, (s)kip, (q)uit? ", "s\n" },
	{ "--answer=skip all", "Exists. (s)kip, (S)kip all, (q)uit? ", "S\n" },
	{ "--answer=yes", "Erase? [A] Yes to All [Y] Yes [N] No ", "Y\n" },
	{ "--answer=nein", "Erase? [N]one, [n]o or [y]es ", "n\n" },
	{ "--answer=delete", "(d)elete local or (D)elete remote? ", STOPS },
	{ "--answer=delete", "(k)eep both or (d)elete remote? ", "d\n" },
	{ "--when=a.txt ... rename=s", "a.txt exists.\n(r)ename, (o)verwrite, (s)kip? ", "s\n" },
	{ "--when=Auto rename=n", "[y]es, [n]o, A[u]to rename? ", "n\n" },
	{ "--when=(r)ename, (o)=s", "(r)ename, (o)verwrite, (s)kip? ", "s\n" },
	{ "--when=abc.txt=y", "rm a(b)c.txt? ", STOPS },
	{ "--when=abc=y", "rm 'a(b)c'? ", STOPS },
	{ "--answer=si", "Stage [y,n,s]? ", STOPS },
	{ "--answer=abort", "Exists. What now? (keep/replace/all) ", STOPS },
	{ "--answer=keep", "Exists. What now? (keep/replace/all) ", "keep\n" },
	{ "--answer=q", "Go? [y/n], or q to quit: ", "q\n" },
	/* None of these lists all that it takes. */
	{ "--answer=SHA", "Connect (yes/no/[fingerprint])? ", "SHA\n" },
	{ "--answer=a.txt", "A file, or (s)kip or (q)uit: ", "a.txt\n" },
	{ "--answer=9M", "Size (K/M/G): ", "9M\n" },
	{ "--answer=none", "Phone? [N/A] ", "none\n" },
	{ "--answer=lib", "Which folder? [src/main] ", "lib\n" },
	{ "--answer=all", "Which file(s) and folder(s)? ", "all\n" },
	{ "--answer=y", "rm: remove 'plan (a,b,c).txt'? ", "y\n" },
	{ "--when=rm a/é b=n", "rm \"a/\\303\\251 b\"? ", "n\n" },
	{ "--when=é.c=y", "rm ''$'\\303\\251''.c'? ", "y\n" },
	{ "--when=it's $a=y", "rm 'it'\\''s $a'? ", "y\n" },
	{ "--when=a b(1)=y", "rm a\\ b\\(1\\)? ", "y\n" },
	{ "--when=caf\\303\\251=y", "rm caf\\303\\251? ", "y\n" },
	{ "--when=a\\|b=n", "rm a|b? ", "n\n" },
	{ "--when=rm \\*.key=y", "rm *.key? ", "y\n" },
	{ "--when=rm \\*.key=y", "rm a.key? ", STOPS },
	{ "--when=rm C:\\\\*.key=y", "rm C:\\a.key? ", "y\n" },
};

TEST(answers_each_single_prompt)
{
	for (int i = 0; i < ARRAY_SIZE(single_prompts); i++) {
		const char *const *row = single_prompts[i], *got;

		begin((const char *[]){ row[0], NULL }, COLUMNS);
		got = play(&(struct event){ row[1], LINE_MODE, READING });
		EXPECT_STREQ(row[2], got)
			TH_LOG("%s at: %s", row[0], row[1]);
	}
}

TEST(cycle_of_any_size_ends_after_100_rounds)
{
	for (int size = 1; size <= CYCLE_MAX; size += 5) {
		const char *got = "y";
		char text[32];
		int asked = 0;

		begin((const char *[]){ "--tty", NULL }, COLUMNS);
		while (*got == 'y' && asked < 9999) {
			const char *echo = asked ? "y\n" : "";

			snprintf(text, sizeof(text), "%sStep %d? ", echo, asked % size);
			got = play(&(struct event){ text, .wait = READING });
			asked++;
		}
		EXPECT_LT(100 * size, asked);
		EXPECT_GE(100 * size + 2, asked);
	}
}

static const char *pass_on(const char *bytes)
{
	static char safe[2 * SEQUENCE_MAX];

	*screen.replies = '\0';
	*take_output(&screen, bytes, strlen(bytes), safe) = '\0';
	return safe;
}

TEST(queries_get_replies_and_never_reach_the_real_terminal)
{
	static const char *const queries[][2] = {
		{ "\033[6n", "\033[2;3R" }, { "\033[5n", "\033[0n" }, { "\033[c", "\033[?1;2c" },
		{ "\033]11;?\033\\", "" }, { "\033]10;?\a", "" }, { "\033P+q544e\033\\", "" },
		{ "\033[=c", "" }, { "\033Z", "" }, { "\033[?1;1S", "" }, { "\033[?4m", "" },
		{ "\033[?2048h", "" }, { "\033_Gi=1,a=q;AAAA\033\\", "" }, { "\005", "" },
		{ "\033Ptmux;\033\033[c\033\\", "" },
	};
	const char *drawing = "\n\033]0;Why?\aab\033[1m";

	begin((const char *[]){ "--tty", NULL }, COLUMNS);
	EXPECT_STREQ(drawing, pass_on(drawing));
	for (int i = 0; i < ARRAY_SIZE(queries); i++) {
		EXPECT_STREQ("", pass_on(queries[i][0]));
		EXPECT_STREQ(queries[i][1], screen.replies);
	}
	EXPECT_STREQ("c", pass_on("c"));
}

TEST(an_endless_menu_stops_it)
{
	const char *got = DOWN;
	char text[64];
	int item = 0;

	begin((const char *[]){ "--answer=Never", NULL }, COLUMNS);
	for (; !strcmp(got, DOWN); item++) {
		snprintf(text, sizeof(text), "\033[?25l\033[H\033[JPick\n> Item %d\n  Item %d",
			 item, item + 1);
		got = play(&(struct event){ text, RAW, READING, 1 });
	}
	EXPECT_STREQ(STOPS, got);
	EXPECT_EQ(MAX_PRESSES + 1, item);
}

/* Under ASan and UBSan. */
TEST(any_output_leaves_the_cursor_on_the_screen)
{
	static const char *const pieces[] = {
		"\033", "\033[", "\033[7m", "\033[44m", "\033[m", "\033[?25l", "\033[?25h", "\033=",
		"\033[?1049h", "\033[?1049l", "\033[?7l", "\033[4h", "\033(0", "\033(B", "\0337",
		"\n", "\r", "\b", "\t", " ", "> ", "● ", "○ ", "█", "漢", "\314\201",
		"\342", "<", "]", "[", "(", ")", "\\", "'", "y/n", ",", " or ", "\\303", "'$'\\",
		"9", ";", "?", "@", "A", "B", "C", "H", "J", "K", "L", "M", "P", "X", "b", "r", "u",
		"Yes", "Password: ", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "\033[999;999H",
	};
	const char *options[4] = { "--when=Pass=é x", "--when=a* ... b=Yes", "--yes", NULL };

	seed_random(0);
	for (int i = rounds(1500, 100000); i; i--) {
		struct event event = { .mode = random_below(3), .wait = random_below(READING + 1),
				       .seconds = random_below(8) * TICK };
		char text[512] = "", *end = text;

		if (i % 100 == 0)
			begin(options, COLUMNS);
		for (int count = random_below(12); count; count--)
			end = stpcpy(end, pieces[random_below(ARRAY_SIZE(pieces))]);
		event.prints = text;
		if (!strcmp(play(&event), STOPS))
			dialogue.answering = false;
		ASSERT_GT(ROWS, (unsigned int)screen.cursor.row);
		ASSERT_GE(COLUMNS, (unsigned int)screen.cursor.column);
	}
}

TEST_HARNESS_MAIN
