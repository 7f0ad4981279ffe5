#include "backends/pbs/layout.h"

#include <inttypes.h>

#include "backends/common/submission.h"
#include "base/units.h"

/* qsub takes nodes=10 for ten hosts, and Maui gives procs=10 one core. */
static void pack_on_fewest_hosts(struct arena *a, struct layout *layout, struct diags *d)
{
	if (!layout->host_size) {
		diag_warning(d, layout->from, "layout-not-expressed",
		    "qsub refuses nodes=%" PRId64 " unless the cluster has as many hosts",
		    layout->cores);
		diag_hint(d, "with site.cores_per_host, cebatch asks for the fewest hosts instead");
		return;
	}
	int64_t hosts = divide_up(layout->cores, layout->host_size);
	int64_t cores_each = divide_up(layout->cores, hosts);
	int64_t narrower = hosts * cores_each - layout->cores;
	layout->hosts = hosts;
	layout->chunks[0] = (struct chunk){ hosts - narrower, cores_each };
	layout->chunks[1] = (struct chunk){ narrower, cores_each - 1 };
	layout->chunk_count = narrower ? 2 : 1;
	layout->how = reason_join(
	    a, layout->how, "on the fewest hosts, as Maui has no request for cores anywhere");
}

static void widen_hosts(struct arena *a, struct layout *layout, int64_t cores_each, const char *why)
{
	layout->chunks[0] = (struct chunk){ layout->hosts, cores_each };
	layout->chunk_count = 1;
	layout->cores = layout->hosts * cores_each;
	layout->how = reason_join(a, layout->how, arena_printf(a, "rounded up, as %s", why));
}

/* NULL if nothing was rounded up; else why. */
static const char *fit_to_maui(struct arena *a, struct layout *layout)
{
	const char *why = NULL;
	if (layout->chunk_count > 1)
		why = "Maui holds a request for unequal hosts";
	else if (layout->hosts > 1 && layout->chunks[0].cores_each == 1 && layout->host_size != 1)
		why = "Maui keeps hosts apart only if each has several cores";
	if (why)
		widen_hosts(a, layout, larger_of(layout->chunks[0].cores_each, 2), why);
	return why;
}

const struct layout *torque_layout(struct arena *a, const struct plan *plan, struct diags *d)
{
	const struct site *site = plan->site;
	const struct layout *asked = &plan->sizes.layout;
	struct layout *layout = arena_copy(a, asked, sizeof *asked);
	bool is_maui = setting_is(&site->pbs_scheduler, "maui");
	const char *why = NULL;
	if (is_maui && !layout->hosts)
		pack_on_fewest_hosts(a, layout, d);
	if (is_maui && !site->pbs_exact_layout.number) {
		why = fit_to_maui(a, layout);
	} else if (setting_is(&site->pbs_scheduler, "pbs_sched") && layout->chunk_count > 1) {
		/* Torque 6's puts the parts of 2:ppn=4+1:ppn=2 on the same hosts, and the job
		 * hangs. */
		why = "pbs_sched cannot keep unequal hosts apart";
		widen_hosts(a, layout, layout->chunks[0].cores_each, why);
	}
	if (why)
		diag_note(d, asked->from, "layout-rounded",
		    "the job takes %" PRId64 " cores instead of %" PRId64 ", as %s", layout->cores,
		    asked->cores, why);
	if (why && is_maui)
		diag_hint(
		    d, "pbs.exact_layout is for a Maui that is set up to run the exact request");
	return layout;
}
