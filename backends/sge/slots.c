#include "backends/sge/slots.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"

/* The narrowest that has room for so many cores; 0 if the site has none. */
static int64_t width_for(const struct site *site, int64_t cores)
{
	int64_t best = site->sge_pe_widths.words.count ? 0 : cores;
	FOR_EACH (word, &site->sge_pe_widths.words) {
		int64_t width;
		if (parse_integer(*word, &width) && width >= cores && (!best || width < best))
			best = width;
	}
	return best;
}

/* The kind that fills hosts serves cores anywhere, and widths that the site lacks and nobody asked
 * for. */
static const char *choose_multi_host_pe(const struct plan *plan)
{
	const struct layout *layout = &plan->sizes.layout;
	const struct shape *shape = &plan->job->shape;
	const char *filling = NULL;
	const char *by_width = NULL;
	FOR_EACH (name, &plan->site->sge_pe_multi_host.words) {
		const char **kind = strstr(*name, WIDTH_MARK) ? &by_width : &filling;
		*kind = *kind ? *kind : *name;
	}
	if (!filling || !by_width)
		return filling ? filling : by_width;
	int64_t width = width_for(plan->site, layout->chunks[0].cores_each);
	bool asks_for_layout = shape->hosts.is_set || shape->cores_on_each_host.is_set;
	bool is_exact = width == layout->chunks[0].cores_each;
	return layout->hosts && width && (asks_for_layout || is_exact) ? by_width : filling;
}

static struct label choose_pe(struct arena *a, const struct plan *plan, struct diags *d)
{
	const struct site *site = plan->site;
	const struct layout *layout = &plan->sizes.layout;
	bool is_one_host = layout->hosts == 1;
	const struct setting *key = is_one_host ? &site->sge_pe : &site->sge_pe_multi_host;
	const char *name = is_one_host ? key->text : choose_multi_host_pe(plan);
	if (plan->pe.text)
		return plan->pe;
	if (name)
		return (struct label){ name, key->at,
			setting_cite(a, is_one_host ? "sge.pe" : "sge.pe_multi_host", key) };

	if (!is_one_host && site->sge_pe.text) {
		diag_error(
		    d, layout->from, "no-multi-host", "this site runs no jobs that span hosts");
		diag_hint(d, "ask for one host; or, for the site, set sge.pe_multi_host");
	} else {
		diag_warning(d, layout->from, "wildcard-pe",
		    "-pe * lets Grid Engine take any parallel environment, which may %s, and it "
		    "cannot reserve slots well",
		    is_one_host ? "scatter the cores over hosts" : "not span hosts");
		diag_hint(d,
		    "name one in the site file: sge.pe for one host, sge.pe_multi_host for "
		    "several");
	}
	return (struct label){ "*", NOWHERE, "sge.pe is not set" };
}

/* Any width will do. The count is one that the fewest hosts can hold, where their size is known. */
static struct slots slots_anywhere(const struct plan *plan)
{
	const struct layout *layout = &plan->sizes.layout;
	int64_t hosts = layout->host_size ? divide_up(layout->cores, layout->host_size) : 0;
	int64_t width = hosts ? width_for(plan->site, divide_up(layout->cores, hosts)) : 0;
	return (struct slots){ width ? hosts * width : layout->cores, 0 };
}

static struct slots slots_by_width(const struct plan *plan, struct diags *d)
{
	const struct layout *layout = &plan->sizes.layout;
	int64_t widest = layout->chunks[0].cores_each;
	int64_t width = width_for(plan->site, widest);
	if (!width)
		diag_error(d, layout->from, "no-multi-host",
		    "sge.pe_widths has no parallel environment for %" PRId64 " cores on each host",
		    widest);
	width = larger_of(width, widest);
	return (struct slots){ layout->hosts * width, width };
}

struct slots sge_add_slots(struct submission *s, const struct plan *plan, struct diags *d)
{
	struct arena *a = s->arena;
	const struct layout *layout = &plan->sizes.layout;
	struct slots slots = { layout->cores,
		layout->hosts == 1 || layout->fills_hosts ? layout->chunks[0].cores_each : 0 };
	if (layout->cores == 1)
		return slots;

	struct label pe = choose_pe(a, plan, d);
	const char *why = reason_join(a, layout->how, pe.how);
	if (strstr(pe.text, WIDTH_MARK)) {
		slots = layout->hosts ? slots_by_width(plan, d) : slots_anywhere(plan);
		pe.text = string_replace(a, pe.text, WIDTH_MARK,
		    slots.on_each_host ? format_integer(a, slots.on_each_host) : "*");
	} else if (layout->hosts > 1 && !layout->fills_hosts) {
		diag_warning(d, layout->from, "layout-not-expressed",
		    "Grid Engine is asked for %" PRId64
		    " slots, but the parallel environment decides how many hosts they are on",
		    layout->cores);
		diag_hint(d,
		    "a site with one parallel environment for each width can add mpi" WIDTH_MARK
		    " to sge.pe_multi_host");
	}
	if (slots.count > layout->cores) {
		why = reason_join(a, why, "rounded up, as every host gets the same");
		diag_note(d, layout->from, "layout-rounded",
		    "the job takes %" PRId64 " slots instead of %" PRId64
		    ", as %s gives every host the same",
		    slots.count, layout->cores, pe.text);
	}
	submission_add(s, layout->from, why, "-pe %s %" PRId64, pe.text, slots.count);
	return slots;
}
