// SPDX-License-Identifier: GPL-2.0-only
/* Inspecting the machine: its kernel, its CPUs, its load and its version of pv. */
#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "bench/system/cpus.h"
#include "bench/system/process.h"
#include "machine.h"
#include "yesdev.h"

#define CPU_FOLDER	"/sys/devices/system/cpu/"
#define CPUID_HYPERVISOR_BIT	(1U << 31)
#define CPUID_HYPERVISOR_LEAF	0x40000000
/* QEMU gives this as its vendor when it emulates. */
#define TCG_SIGNATURE	"TCGTCGTCGTCG"

struct machine machine;

/* Stores what follows @key on the first line that starts with it, or else "unknown". */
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
	glob_t files;
	FILE *list;

	/* Some architectures have no such files. */
	if (glob(CPU_FOLDER "vulnerabilities/*", 0, NULL, &files))
		return;
	list = allocated(fmemopen(machine.mitigations, sizeof(machine.mitigations) - 1, "w"));
	for (char **path = files.gl_pathv; *path; path++) {
		const char *name = strrchr(*path, '/') + 1;
		char state[256];

		read_field(*path, "", state, sizeof(state));
		if (strcmp(state, "Not affected"))
			fprintf(list, "%s%s: %s", ftell(list) ? " | " : "", name, state);
	}
	fclose(list);
	globfree(&files);
}

static const char *find_platform(void)
{
#ifdef __x86_64__
	unsigned int unused, features, vendor[3];

	__cpuid(1, unused, unused, features, unused);
	if (!(features & CPUID_HYPERVISOR_BIT))
		return "bare metal";
	__cpuid(CPUID_HYPERVISOR_LEAF, unused, vendor[0], vendor[1], vendor[2]);
	return memcmp(vendor, TCG_SIGNATURE, sizeof(vendor)) ? "virtual" : "emulated";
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
		fail(0, "cannot tell whether this machine is busy: /proc/stat has no CPU times");
	return (user + nice + system + irq + softirq + stolen) / sysconf(_SC_CLK_TCK);
}

/* Returns how many CPUs other work keeps busy, over 0.3 seconds. */
static double measure_load(void)
{
	double busy_before = busy_seconds(), start = now();

	usleep(300000);
	return (busy_seconds() - busy_before) / (now() - start);
}

void inspect_machine(void)
{
	struct utsname names;

	machine.busy = measure_load();
	if (uname(&names))
		fail(errno, "cannot read the kernel's version");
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
