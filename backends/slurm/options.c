/* The ways to spell an option of sbatch: -p long, -plong, --part=long. */
#include "backends/slurm/cluster.h"

/* A name comes before the longer ones that begin with it. */
static const struct {
	const char *name;
	const char *alias;
} options[] = {
	{ "--clusters", "-M" },
	{ "--constraint", "-C" },
	{ "--cpus-per-task", "-c" },
	{ "--exclusive", NULL },
	{ "--gres", NULL },
	{ "--mem", NULL },
	{ "--mem-per-cpu", NULL },
	{ "--nodes", "-N" },
	{ "--ntasks", "-n" },
	{ "--ntasks-per-node", NULL },
	{ "--overcommit", "-O" },
	{ "--partition", "-p" },
	{ "--qos", "-q" },
	{ "--reservation", NULL },
	{ "--time", "-t" },
	{ "--time-min", NULL },
};

static struct scheduler_option spelled_out(struct scheduler_option option)
{
	if (string_equals(option.name, QUEUE_OPTION))
		option.name = "--partition";
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *alias = options[i].alias;
		if (alias && string_starts_with(option.name, alias)) {
			const char *attached = option.name + strlen(alias);
			return (struct scheduler_option){ options[i].name,
				*attached ? attached : option.value, option.origin };
		}
		if (strlen(option.name) > strlen("--") &&
		    string_starts_with(options[i].name, option.name))
			return (struct scheduler_option){ options[i].name, option.value,
				option.origin };
	}
	return option;
}

struct batch_request slurm_spelled_out(struct arena *a, const struct batch_request *request)
{
	struct batch_request spelled = *request;
	spelled.options = (struct scheduler_options){ 0 };
	FOR_EACH (option, &request->options)
		VECTOR_PUSH(a, &spelled.options, spelled_out(*option));
	return spelled;
}
