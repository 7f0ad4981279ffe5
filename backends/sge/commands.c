#include "backends/sge/commands.h"

#include <string.h>

#include "backends/common/start_log.h"
#include "backends/sge/complexes.h"
#include "backends/sge/options.h"
#include "backends/sge/qconf.h"

static const struct failure_signs signs = {
	.not_reached = CHILD_ARGV("unable to send message to qmaster", "unable to contact qmaster",
	    "Connection refused", "can't connect to service", "Unable to initialize environment",
	    "SGE_ROOT", "jobs are allowed per", "try again later"),
	.cut_off = CHILD_ARGV("failed receiving gdi request", "got read error", "receive timeout"),
};

bool sge_is_out_of_reach(const struct child_result *result)
{
	return child_said_any(result, signs.not_reached) || child_said_any(result, signs.cut_off);
}

struct child sge_command(struct arena *a, const struct site *site, const char *const *argv)
{
	struct strings settings = { 0 };
	if (site->sge_root.text)
		strings_add(a, &settings, arena_printf(a, "SGE_ROOT=%s", site->sge_root.text));
	if (site->sge_cell.text)
		strings_add(a, &settings, arena_printf(a, "SGE_CELL=%s", site->sge_cell.text));
	if (string_equals(argv[0], "qsub"))
		strings_add(a, &settings, SUBMITTER_SETTING);
	strings_add(a, &settings, NULL);
	return (struct child){
		.argv = argv,
		.bin_dir = site->sge_bin_dir.text,
		.timeout_s = site->site_timeout_seconds.number,
		.settings = settings.items,
	};
}

/* The renderer has divided the GPUs among the slots. A cell that does not multiply them again
 * would run the job with too few. Where qconf does not answer, qsub will say why. */
static bool check_gpu_counting(struct arena *a, const struct plan *plan, struct diags *d)
{
	const struct site *site = plan->site;
	if (plan->sizes.gpus.value < 2 || plan->sizes.layout.cores < 2 ||
	    !setting_is(&site->sge_gpu_per, "slot"))
		return true;
	struct snapshot snapshot = { 0 };
	qconf_complexes(&(struct prober){ .arena = a, .site = site, .snapshot = &snapshot });
	const char *counted = sge_complex_per(sge_complex(&snapshot, site->sge_gpu_resource.text));
	if (string_equals(counted, "slot"))
		return true;
	diag_error(d, site->sge_gpu_per.at, "site-mismatch",
	    "%s is counted for each %s, but sge.gpu_per = slot: the job would get too few GPUs",
	    site->sge_gpu_resource.text, counted);
	diag_hint(d, "set sge.gpu_per = %s", counted);
	return false;
}

enum outcome sge_submit(struct arena *a, const struct submit_call *submit_call, struct diags *d)
{
	if (!check_gpu_counting(a, submit_call->prepared->plan, d))
		return OUTCOME_BAD_SITE;
	/* -o takes a list with commas and colons, and expands $NAME. */
	const char *log = start_log_path(a, submit_call, sge_read_options, "-o");
	bool has_log = log && !strpbrk(log, ",$:");
	struct child qsub = sge_command(a, submit_call->prepared->plan->site,
	    CHILD_ARGV("qsub", "-terse", has_log ? "-o" : NULL, log));
	return submit_with(a, qsub, &signs, submit_call, d);
}

enum outcome sge_control_many(struct arena *a, const struct site *site,
    const struct records *records, enum action action, struct diags *d)
{
	static const char *const programs[] = { "qdel", "qhold", "qrls" };
	struct child command =
	    sge_command(a, site, argv_with_numbers(a, CHILD_ARGV(programs[action]), records));
	struct child_result result = child_run(a, &command);
	if (action == ACTION_RELEASE && result.exit_code == 0) {
		/* Eqw counts as held. qmod exits 1 even when it clears it, so status must tell. */
		struct child qmod =
		    sge_command(a, site, argv_with_numbers(a, CHILD_ARGV("qmod", "-cj"), records));
		child_run(a, &qmod);
	}
	return outcome_of_control(&result, &signs, d);
}

enum outcome sge_control(struct arena *a, const struct site *site, const struct record *record,
    enum action action, struct diags *d)
{
	return sge_control_many(a, site, &(struct records){ &record, 1, 1 }, action, d);
}

enum outcome sge_force_cancel(
    struct arena *a, const struct site *site, const struct record *record, struct diags *d)
{
	struct child qdel =
	    sge_command(a, site, CHILD_ARGV("qdel", "-f", leading_number(a, record->native_id)));
	struct child_result result = child_run(a, &qdel);
	return outcome_of_control(&result, &signs, d);
}

struct strings sge_list_dead_hosts(struct arena *a, const struct site *site, const char *place)
{
	(void)place;
	struct child qselect = sge_command(a, site, CHILD_ARGV("qselect", "-qs", "u"));
	struct strings instances = strings_split(a, child_run(a, &qselect).out, BLANKS);
	struct strings hosts = { 0 };
	FOR_EACH (instance, &instances)
		if (strchr(*instance, '@'))
			strings_add(a, &hosts, strchr(*instance, '@') + 1);
	return hosts;
}
