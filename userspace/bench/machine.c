// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "cpus.h"
#include "machine.h"
#include "process.h"
#include "yesdev.h"

#define CPU_FOLDER	"/sys/devices/system/cpu/"

struct machine machine;

/* What follows @key on the first line that starts with it, or "unknown". */
static void read_field(const char *path, const char *key, char *value, size_t size)
{
	FILE *file = fopen(path, "r");
	char line[4096];

	snprintf(value, size, "unknown");
	while (file && fgets(line, sizeof(line), file)) {
		const char *rest = line + strlen(key);

		if (strncmp(line, key, strlen(key)))
			continue;
		rest += strspn(rest, "\t :");
		snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
		break;
	}
	if (file)
		fclose(file);
}

static void list_mitigations(void)
{
	FILE *list = fmemopen(machine.mitigations, sizeof(machine.mitigations) - 1, "w");
	glob_t files;

	if (list && !glob(CPU_FOLDER "vulnerabilities/*", 0, NULL, &files)) {
		for (char **path = files.gl_pathv; *path; path++) {
			char state[256];

			read_field(*path, "", state, sizeof(state));
			if (strcmp(state, "Not affected"))
				fprintf(list, "%s%s: %s", ftell(list) ? " | " : "",
					strrchr(*path, '/') + 1, state);
		}
		globfree(&files);
	}
	if (list)
		fclose(list);
}

static const char *find_platform(void)
{
#ifdef __x86_64__
	unsigned int unused, features, vendor[3];

	__cpuid(1, unused, unused, features, unused);
	if (!(features >> 31))
		return "bare metal";
	__cpuid(0x40000000, unused, vendor[0], vendor[1], vendor[2]);
	return memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)) ? "virtual" : "emulated";
#else
	return "unknown";
#endif
}

static double busy_seconds(void)
{
	double user, nice, system, idle, waiting, irq, softirq, stolen;
	char line[256];

	read_field("/proc/stat", "cpu ", line, sizeof(line));
	if (sscanf(line, "%lf %lf %lf %lf %lf %lf %lf %lf", &user, &nice, &system, &idle, &waiting,
		   &irq, &softirq, &stolen) != 8)
		return 0;
	return (user + nice + system + irq + softirq + stolen) / sysconf(_SC_CLK_TCK);
}

void inspect_machine(void)
{
	double busy = -busy_seconds(), seconds = -now();
	struct utsname names;

	usleep(300000);
	machine.busy = (busy + busy_seconds()) / (seconds + now());

	uname(&names);
	snprintf(machine.kernel, sizeof(machine.kernel), "%s %s", names.release, names.machine);
	read_field("/proc/cpuinfo", "model name", machine.cpu, sizeof(machine.cpu));
	read_field(CPU_FOLDER "cpu0/cpufreq/scaling_governor", "", machine.governor,
		   sizeof(machine.governor));
	list_mitigations();
	machine.platform = find_platform();
	machine.cpus = count_cpus();
	machine.has_device = !access(YESDEV_PATH, R_OK);
	if (settings.new_pv)
		read_version(settings.new_pv, "--version", machine.new_pv);
	read_version("pv", "--version", machine.pv);
}
