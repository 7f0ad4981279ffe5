#include "cmd/script_help.h"

#include <stdio.h>
#include <string.h>

#include "gateway/scripts.h"

static const struct flag {
	const char *flag;
	const char *attribute; /* what a request to the daemon calls it */
	const char *meaning;
} flags[] = {
	{ "-c FILE", "Cmd", "The program. Required." },
	{ "-s yes|no", "StageCmd", "Whether the program is copied to the node. Default: yes." },
	{ "-i FILE", "In", "Standard input." },
	{ "-o FILE", "Out", "Standard output." },
	{ "-e FILE", "Err", "Standard error." },
	{ "-w DIR", "Iwd", "Where relative names start." },
	{ "-n N", "NodeNumber", "Cores in all." },
	{ "-S N", "SMPGranularity", "Cores on each host." },
	{ "-h N", "HostNumber", "Hosts." },
	{ "-z yes|no", "WholeNodes", "Whether the hosts are exclusive." },
	{ "-N N", "HostSMPSize", "The cores of a whole host." },
	{ "-m MIB", "RequestMemory", "RAM on each host." },
	{ "-t SECONDS", "BatchRuntime", "Wall time." },
	{ "-g N", "GPUNumber", "GPUs on each host." },
	{ "-M NAME", "GPUModel", "The type of GPU." },
	{ "-q NAME", "Queue", "The queue. On Slurm it may be PARTITION@CLUSTER." },
	{ "-A NAME", "BatchProject", "The account to charge." },
	{ "-j NAME", "ClientJobId", "The job's name and key: a repeat returns the same id." },
	{ "-V LIST", "Environment", "Variables, each as \"NAME=value\" in double quotes." },
	{ "-v LIST", "Env", "Variables in the old style, separated by semicolons." },
	{ "-I FILE", "TransferInput", "A list of inputs, one to a line." },
	{ "-O FILE", "TransferOutput", "A list of outputs, one to a line." },
	{ "-R FILE", "TransferOutputRemaps", "The destination of each of those outputs." },
	{ "-C FILE", "CERequirements", "Requirements, as lines of NAME='value'." },
	{ "-x FILE", "x509UserProxy", "The proxy. The job gets a copy." },
	{ "-u DN", "x509UserProxySubject", "Its subject." },
	{ "-a TEXT", "BatchExtraSubmitArgs", "Raw directives, if gateway.raw_directives allows." },
	{ "-d", "", "Print the job's script, and submit nothing." },
	{ "-D DIR", "JobDirectory", "Marks the request as HTCondor's. Not used otherwise." },
	{ "-G, -P", "GPUMode, MICNumber",
	    "Each takes a value, and is not used. A warning says so." },
	{ "-T, -r, -p, -l", "", "Each takes a value, and has no effect." },
};

static const struct script {
	const char *verb;
	const char *operands;
	const char *text;
	const char *example; /* NULL: a job's id */
} scripts[] = {
	{ "submit", " -c FILE [FLAG]... [-- ARGUMENT...]",
	    "Submit a job, and print its id after BLAHP_JOBID_PREFIX.",
	    " -d -c /bin/hostname -n 4 -t 3600 -m 8000" },
	{ "status", " [-w] ID... | -n",
	    "Print a line for each job: 0 and its status ad, or 1 and an error.\n"
	    "JobStatus is 1 (waiting), 2 (running), 3 (cancelled), 4 (ended) or 5 (held).\n"
	    "-w adds the worker node. -n prints the notifier's address instead.",
	    NULL },
	{ "cancel", " ID...", "Cancel jobs, and print a line for each: 0, or 1 and an error.",
	    NULL },
	{ "hold", " ID", "Keep a waiting job from starting.", NULL },
	{ "resume", " ID", "Let a held job start.", NULL },
	{ "ping", "", "Print 0 if the scheduler answers, or else 1 and the reason.", "" },
};

static void print_script(struct arena *a, const char *name, const struct script *script)
{
	printf("Usage: %s%s\n%s\n\nThis is cebatch, in the place of BLAH's script. "
	       "It reads the site file and blah.config.\n",
	    name, script->operands, script->text);
	if (string_equals(script->verb, "submit")) {
		puts("\nFlags:");
		for (size_t i = 0; i < COUNT_OF(flags); i++)
			printf("  %-15s %s\n", flags[i].flag, flags[i].meaning);
	}
	const char *id =
	    arena_printf(a, " %.*s/20261225151924/4711", (int)strcspn(name, "_"), name);
	printf("\nExample:\n  %s%s\n", name, script->example ? script->example : id);
}

bool script_help_answer(const struct invocation *call)
{
	const struct strings *words = &call->operands;
	/* Further on, --help is an argument of the job. And -h is a flag of BLAH's. */
	if (!string_equals(call->entry->name, "blah") || words->count < 2 ||
	    !string_equals(words->items[1], "--help") ||
	    !is_script_name(call->arena, words->items[0]))
		return false;
	const char *name = words->items[0];
	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		if (strstr(name, scripts[i].verb)) {
			print_script(call->arena, name, &scripts[i]);
			return true;
		}
	}
	printf("Usage: . %.*s_local_submit_attributes.sh\n"
	       "Print the time, memory and reservation directives for a job.\n\n"
	       "This is cebatch, in the place of the site's hook. BLAH sources it, with the job's\n"
	       "requirements in variables such as GlueCEPolicyMaxWallClockTime_Min.\n",
	    (int)strcspn(name, "_"), name);
	return true;
}

void script_help_print_flags(const struct invocation *call)
{
	puts("| Flag | Attribute | Meaning |\n|---|---|---|");
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		printf("| `%s` | %s | %s |\n",
		    string_replace(call->arena, flags[i].flag, "|", "\\|"), flags[i].attribute,
		    flags[i].meaning);
}
