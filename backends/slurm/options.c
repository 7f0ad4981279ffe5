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

static struct ask spelled_out(struct ask ask)
{
	if (string_equals(ask.name, ASK_QUEUE))
		ask.name = "--partition";
	for (size_t i = 0; i < COUNT_OF(options); i++) {
		const char *alias = options[i].alias;
		if (alias && string_starts_with(ask.name, alias)) {
			const char *attached = ask.name + strlen(alias);
			return (struct ask){ options[i].name, *attached ? attached : ask.value,
				ask.origin };
		}
		if (strlen(ask.name) > strlen("--") &&
		    string_starts_with(options[i].name, ask.name))
			return (struct ask){ options[i].name, ask.value, ask.origin };
	}
	return ask;
}

struct batch_request slurm_spelled_out(struct arena *a, const struct batch_request *request)
{
	struct batch_request spelled = *request;
	spelled.asks = (struct asks){ 0 };
	FOR_EACH (ask, &request->asks)
		VECTOR_PUSH(a, &spelled.asks, spelled_out(*ask));
	return spelled;
}
