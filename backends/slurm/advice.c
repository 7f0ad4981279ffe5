#include "backends/slurm/advice.h"

#include "backends/slurm/limits.h"
#include "backends/slurm/probe.h"
#include "base/files.h"
#include "base/units.h"
#include "translators/cluster/advice.h"

/* Of the user's default association and QOS; 0 if they set none. */
static int64_t user_wall_s(struct arena *a, const struct snapshot *snapshot, const char *user)
{
	struct batch_request request = { .owner = { .name = user, .id = -1 } };
	struct assessment s = { .arena = a, .snapshot = snapshot, .request = &request };
	struct slurm_charge charge =
	    slurm_charge_of(&s, assessment_add_fit(&s, ""), &(struct config){ .name = "" });
	return slurm_most_wall_s(&charge);
}

static struct user_walls user_walls_of(struct arena *a, const struct snapshot *snapshot)
{
	struct user_walls walls = { 0 };
	FOR_EACH (holder, &snapshot->limits) {
		if (!string_starts_with(holder->name, "user "))
			continue;
		const char *user = holder->name + strlen("user ");
		user_walls_add(a, &walls, user, user_wall_s(a, snapshot, user));
	}
	return walls;
}

void slurm_audit(const struct audit *audit)
{
	struct arena *a = audit->arena;
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	struct diags *d = audit->diags;
	const struct setting *gpus = &site->slurm_gpu_resource;
	const char *name = arena_printf(a, SLURM_GRES "%s", gpus->text);
	bool has_gpus = false;
	bool has_default = site->site_queue.text;
	FOR_EACH (node, &snapshot->nodes)
		has_gpus |= node_total(node, name) > 0;
	FOR_EACH (partition, &snapshot->queues)
		has_default |= string_equals(config_value(partition, "Default"), "YES");
	audit_user_walls(audit, user_walls_of(a, snapshot));
	if (!has_gpus && (gpus->at.src || snapshot_gpu_capacity(snapshot)))
		diag_error(d, gpus->at, "site-mismatch", "no node has the generic resource %s",
		    gpus->text);
	if (!has_default)
		diag_warning(d, NOWHERE, "site-mismatch",
		    "site.queue is not set and no partition is the default, so a job must name "
		    "one");
	if (!strcasestr(config_text(&snapshot->settings, "SelectTypeParameters"), "memory"))
		diag_warning(d, NOWHERE, "not-scheduled",
		    "SelectTypeParameters counts no memory, so jobs on one node may together "
		    "exceed its RAM");
}

static int64_t partition_wall_s(
    struct arena *a, const struct snapshot *snapshot, const struct config *partition)
{
	int64_t wall_s = 0;
	if (!parse_duration_s(config_text(partition, "DefaultTime"), &wall_s))
		parse_duration_s(config_text(partition, "MaxTime"), &wall_s);
	const struct config *qos = configs_find(
	    &snapshot->limits, arena_printf(a, "QOS %s", config_text(partition, "QoS")));
	if (!config_value(qos, "MaxWallPJ"))
		qos = configs_find(&snapshot->limits, "QOS normal");
	int64_t allowed_s = amount_times(config_number(qos, "MaxWallPJ", 0), MINUTE_S);
	return wall_s && allowed_s ? smaller_of(wall_s, allowed_s) : larger_of(wall_s, allowed_s);
}

void slurm_draft(struct text *out, const struct site *site, const struct snapshot *snapshot)
{
	const char *gpus = snapshot_gpu_capacity(snapshot);
	text_add(out, "\n[slurm]\n");
	draft_given(out, "bin_dir", site->slurm_bin_dir.text);
	draft_key(out, "gpu_resource", gpus ? path_base_name(gpus) : NULL,
	    "The generic resource for GPUs.");
	const struct config *usual = NULL;
	FOR_EACH (partition, &snapshot->queues)
		if (string_equals(config_value(partition, "Default"), "YES"))
			usual = partition;
	draft_wall_times(
	    out, snapshot, partition_wall_s, usual, user_walls_of(out->arena, snapshot));
}
