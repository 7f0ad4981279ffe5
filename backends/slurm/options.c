#include "backends/slurm/options.h"

/* A name comes before the longer ones that begin with it. */
static const struct {
	const char *name;
	const char *alias;
} known[] = {
	{ "--account", "-A" },
	{ "--array", "-a" },
	{ "--clusters", "-M" },
	{ "--comment", NULL },
	{ "--constraint", "-C" },
	{ "--cpus-per-task", "-c" },
	{ "--exclusive", NULL },
	{ "--gres", NULL },
	{ "--hold", "-H" },
	{ "--job-name", "-J" },
	{ "--mem", NULL },
	{ "--mem-per-cpu", NULL },
	{ "--nodes", "-N" },
	{ "--ntasks", "-n" },
	{ "--ntasks-per-node", "--tasks-per-node" },
	{ "--output", "-o" },
	{ "--overcommit", "-O" },
	{ "--partition", "-p" },
	{ "--qos", "-q" },
	{ "--reservation", NULL },
	{ "--time", "-t" },
	{ "--time-min", NULL },
};

/* sbatch refuses an abbreviation that fits several options, so the first that fits will do. */
static const char *full_name(const char *written)
{
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (string_equals(written, known[i].alias) ||
		    (strlen(written) > strlen("--") && string_starts_with(known[i].name, written)))
			return known[i].name;
	return written;
}

void slurm_read_options(
    struct arena *a, const char *text, struct span from, struct scheduler_options *options)
{
	struct scheduler_options written = options_split(a, text, from, "hHOQsvVW");
	FOR_EACH (option, &written)
		VECTOR_PUSH(a, options,
		    (struct scheduler_option){
		        full_name(option->name), option->value, option->origin });
}
