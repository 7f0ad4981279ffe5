#include "backends/sge/advice.h"

#include <stdlib.h>

#include "backends/sge/complexes.h"
#include "backends/sge/slots.h"
#include "base/units.h"
#include "translators/cluster/advice.h"

static bool is_in_a_queue(struct arena *a, const struct snapshot *snapshot, const struct config *pe)
{
	FOR_EACH (queue, &snapshot->queues)
		if (sge_list_has(a, config_text(queue, "pe_list"), pe->name))
			return true;
	return false;
}

static bool is_for_one_host(const struct config *pe)
{
	return string_equals(config_value(pe, "allocation_rule"), "$pe_slots");
}

/* The parallel environment that the setting names, if it names just one and that is of use. */
static const struct config *audit_pe(const struct audit *audit, const struct setting *setting)
{
	if (!setting->text || strpbrk(setting->text, "*?[{"))
		return NULL;
	const struct config *pe =
	    audit_name(audit, "parallel environment", setting, &audit->snapshot->environments);
	if (!pe || is_in_a_queue(audit->arena, audit->snapshot, pe))
		return pe;
	diag_error(audit->diags, setting->at, "site-mismatch",
	    "no queue has the parallel environment %s in its pe_list", pe->name);
	return NULL;
}

static void audit_multi_host_pe(const struct audit *audit, const char *name)
{
	struct setting named = { .text = name, .at = audit->site->sge_pe_multi_host.at };
	const struct config *pe = audit_pe(audit, &named);
	if (pe && is_for_one_host(pe))
		diag_error(audit->diags, named.at, "site-mismatch",
		    "%s has allocation_rule $pe_slots, so it cannot span hosts", name);
	else if (pe && string_equals(config_value(pe, "control_slaves"), "FALSE"))
		diag_warning(audit->diags, named.at, "site-mismatch",
		    "%s has control_slaves FALSE, so Grid Engine lets neither mpirun nor the "
		    "wrapper onto a job's other hosts",
		    name);
}

static void audit_environments(const struct audit *audit)
{
	const struct site *site = audit->site;
	const struct config *one_host = audit_pe(audit, &site->sge_pe);
	FOR_EACH (rule, &site->rules)
		audit_pe(audit, &(*rule)->pe);
	if (one_host && !is_for_one_host(one_host)) {
		diag_warning(audit->diags, site->sge_pe.at, "site-mismatch",
		    "%s has allocation_rule %s, so it may scatter a threaded job over hosts",
		    one_host->name, config_text(one_host, "allocation_rule"));
		diag_hint(audit->diags, "use one with allocation_rule $pe_slots");
	}
	FOR_EACH (name, &site->sge_pe_multi_host.words) {
		bool is_by_width = strstr(*name, WIDTH_MARK);
		audit_multi_host_pe(audit, *name);
		FOR_EACH (width, &site->sge_pe_widths.words)
			if (is_by_width)
				audit_multi_host_pe(
				    audit, string_replace(audit->arena, *name, WIDTH_MARK, *width));
	}
	if (!site->sge_pe.text)
		diag_warning(audit->diags, NOWHERE, "wildcard-pe",
		    "sge.pe is not set, so multicore jobs ask for any parallel environment");
}

/* A default that the cluster lacks matters only to jobs that need it. */
static const struct config *audit_resource(
    const struct audit *audit, const struct setting *resource, const char *purpose)
{
	if (!resource->text)
		return NULL;
	const struct config *complex = sge_complex(audit->snapshot, resource->text);
	if (!complex && resource->at.src)
		audit_name(audit, "resource", resource, &audit->snapshot->resources);
	else if (!complex)
		diag_note(audit->diags, NOWHERE, "site-mismatch",
		    "there is no resource %s, so jobs that ask for %s are refused", resource->text,
		    purpose);
	return complex;
}

static void audit_counting(const struct audit *audit, const struct config *complex, const char *key,
    const struct setting *per)
{
	if (!sge_complex_is_consumable(complex))
		return;
	const char *counted = sge_complex_per(complex);
	/* Both ask for the figure of one host. */
	if (setting_is(per, counted) || (setting_is(per, "job") && string_equals(counted, "host")))
		return;
	diag_error(audit->diags, per->at, "site-mismatch",
	    "%s is counted for each %s, but %s = %s: multicore jobs would get too %s",
	    complex->name, counted, key, per->text,
	    string_equals(counted, "slot") ? "much" : "little");
	diag_hint(audit->diags, "set %s = %s", key, counted);
}

static void audit_reservation(const struct audit *audit)
{
	const struct setting *from_cores = &audit->site->sge_reserve_from_cores;
	bool reserves = from_cores->number > 0;
	FOR_EACH (rule, &audit->site->rules)
		reserves |= (*rule)->reservation.number > 0;
	const struct config *settings = &audit->snapshot->settings;
	if (!reserves)
		return;
	if (string_equals(config_value(settings, "max_reservation"), "0")) {
		diag_error(audit->diags, from_cores->at, "reservation-off",
		    "max_reservation is 0, so -R y does nothing and small jobs keep wide ones "
		    "waiting");
		diag_hint(
		    audit->diags, "raise it with qconf -msconf, or set sge.reserve_from_cores = 0");
	}
	double planned_s = sge_parse_value(config_text(settings, "default_duration"));
	if ((planned_s <= 0 || planned_s >= INT32_MAX) &&
	    !strstr(config_text(settings, "sge_request"), "_rt"))
		audit_default_wall(audit, "default_duration is INFINITY");
}

/* Seen on 8.1.9: execd then holds such jobs to a limit of 0 bytes. */
static void audit_vmem_default(const struct audit *audit)
{
	const struct config *vmem = sge_complex(audit->snapshot, "h_vmem");
	bool has_default = sge_parse_value(config_text(vmem, "default")) > 0 ||
	    strstr(config_text(&audit->snapshot->settings, "sge_request"), "h_vmem");
	if (!sge_complex_is_consumable(vmem) || has_default)
		return;
	diag_warning(audit->diags, NOWHERE, "site-mismatch",
	    "h_vmem is a consumable with no default, so jobs that do not ask for it may be killed");
	diag_hint(audit->diags, "give it one with qconf -mc, or set default_vmem_mib in a rule");
}

void sge_audit(const struct audit *audit)
{
	struct arena *a = audit->arena;
	const struct site *site = audit->site;
	const struct snapshot *snapshot = audit->snapshot;
	struct diags *d = audit->diags;
	audit_environments(audit);
	audit_counting(audit, audit_resource(audit, &site->sge_gpu_resource, "GPUs"), "sge.gpu_per",
	    &site->sge_gpu_per);
	audit_counting(audit, audit_resource(audit, &site->sge_ram_resource, "RAM"), "sge.ram_per",
	    &site->sge_ram_per);
	audit_resource(audit, &site->sge_exclusive_resource, "whole nodes");
	audit_reservation(audit);
	audit_vmem_default(audit);
	const struct setting *project = &site->site_project;
	if (project->text &&
	    !sge_list_has(a, config_text(&snapshot->settings, "projects"), project->text))
		diag_error(
		    d, project->at, "site-mismatch", "there is no project %s", project->text);
}

/* Among those that a queue offers, `usual` if it will do. */
static const struct config *choose_pe(
    struct arena *a, const struct snapshot *snapshot, const char *rules, const char *usual)
{
	const struct config *chosen = NULL;
	FOR_EACH (pe, &snapshot->environments)
		if (sge_list_has(a, rules, config_text(pe, "allocation_rule")) &&
		    is_in_a_queue(a, snapshot, pe) && (!chosen || string_equals(pe->name, usual)))
			chosen = pe;
	return chosen;
}

static const struct config *find_consumable(
    const struct snapshot *snapshot, const char *part_of_name)
{
	const struct config *found = NULL;
	FOR_EACH (complex, &snapshot->resources)
		if (sge_complex_is_consumable(complex) && strcasestr(complex->name, part_of_name) &&
		    (!found || strlen(complex->name) < strlen(found->name)))
			found = complex;
	return found;
}

static void draft_consumable(struct text *out, const char *what, const struct config *complex)
{
	draft_key(out, arena_printf(out->arena, "%s_resource", what), complex->name,
	    "A consumable of qconf -sc.");
	draft_key(out, arena_printf(out->arena, "%s_per", what), sge_complex_per(complex),
	    arena_printf(
	        out->arena, "Its consumable column says %s.", config_text(complex, "consumable")));
}

static int64_t queue_wall_s(
    struct arena *a, const struct snapshot *snapshot, const struct config *queue)
{
	(void)a;
	(void)snapshot;
	int64_t hard_s = (int64_t)sge_parse_value(config_text(queue, "h_rt"));
	int64_t soft_s = (int64_t)sge_parse_value(config_text(queue, "s_rt"));
	return hard_s > 0 && hard_s < INT32_MAX ? hard_s : soft_s;
}

/* "mpi{n}" for mpi4 with allocation_rule 4, and "ompi4_{n}" for ompi4_4; otherwise NULL. */
static const char *width_pattern(
    struct arena *a, const struct snapshot *snapshot, const struct config *pe)
{
	const char *rule = config_text(pe, "allocation_rule");
	const char *number = strstr(pe->name, rule);
	if (!*rule || !string_is_made_of(rule, DIGITS) || !number ||
	    !is_in_a_queue(a, snapshot, pe))
		return NULL;
	while (strstr(number + 1, rule))
		number = strstr(number + 1, rule);
	return arena_printf(
	    a, "%.*s" WIDTH_MARK "%s", (int)(number - pe->name), pe->name, number + strlen(rule));
}

/* The one that has the most widths, so that a lone gpu2 does not hide mpi2, mpi4 and mpi8. */
static const char *choose_width_pattern(struct arena *a, const struct snapshot *snapshot)
{
	struct strings patterns = { 0 };
	const char *chosen = NULL;
	size_t most_widths = 0;
	FOR_EACH (pe, &snapshot->environments) {
		const char *pattern = width_pattern(a, snapshot, pe);
		if (!pattern)
			continue;
		strings_add(a, &patterns, pattern);
		size_t widths = 0;
		FOR_EACH (seen, &patterns)
			widths += string_equals(*seen, pattern);
		if (widths > most_widths) {
			chosen = pattern;
			most_widths = widths;
		}
	}
	return chosen;
}

static void draft_multi_host_pes(struct text *out, const struct snapshot *snapshot)
{
	struct arena *a = out->arena;
	const struct config *filling = choose_pe(a, snapshot, "$fill_up $round_robin", "mpi");
	struct text names = { .arena = a };
	struct text widths = { .arena = a };
	const char *chosen = choose_width_pattern(a, snapshot);
	FOR_EACH (pe, &snapshot->environments) {
		const char *pattern = width_pattern(a, snapshot, pe);
		if (pattern && string_equals(pattern, chosen))
			text_add_item(&widths, " ", config_text(pe, "allocation_rule"));
	}
	if (filling)
		text_add(&names, filling->name);
	if (chosen)
		text_add_item(&names, " ", chosen);
	draft_key(out, "pe_multi_host", names.data,
	    "For several hosts: one with $fill_up or $round_robin, and those with {n} slots on "
	    "each host.");
	if (chosen)
		draft_key(out, "pe_widths", widths.data, "The numbers that {n} stands for.");
}

void sge_draft(struct text *out, const struct site *site, const struct snapshot *snapshot)
{
	struct arena *a = out->arena;
	const struct config *one_host = choose_pe(a, snapshot, "$pe_slots", "smp");
	const struct config *gpu = find_consumable(snapshot, "gpu");
	const struct config *ram = find_consumable(snapshot, "mem_free");
	text_add(out, "\n[sge]\n");
	draft_given(out, "bin_dir", site->sge_bin_dir.text);
	draft_given(out, "root", site->sge_root.text ? site->sge_root.text : getenv("SGE_ROOT"));
	draft_given(out, "cell", site->sge_cell.text ? site->sge_cell.text : getenv("SGE_CELL"));
	draft_key(out, "pe", one_host ? one_host->name : NULL,
	    "For one host: a parallel environment with allocation_rule $pe_slots.");
	draft_multi_host_pes(out, snapshot);
	if (gpu)
		draft_consumable(out, "gpu", gpu);
	ram = ram ? ram : find_consumable(snapshot, "virtual_free");
	if (ram)
		draft_consumable(out, "ram", ram);
	FOR_EACH (complex, &snapshot->resources) {
		if (string_equals(config_value(complex, "relop"), "EXCL")) {
			draft_key(out, "exclusive_resource", complex->name,
			    "The EXCL complex, for whole nodes.");
			break;
		}
	}
	if (string_equals(config_value(&snapshot->settings, "max_reservation"), "0"))
		text_add(out,
		    "; max_reservation is 0, so the -R y on multicore jobs does nothing.\n"
		    "; Raise it with qconf -msconf.\n");
	draft_wall_times(out, snapshot, queue_wall_s, NULL, (struct user_walls){ 0 });
}
