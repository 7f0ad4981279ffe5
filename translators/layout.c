#include "translators/layout.h"

#include <inttypes.h>

#include "base/units.h"

static int64_t value_or(struct amount amount, int64_t fallback)
{
	return amount.is_set ? amount.value : fallback;
}

static void add_chunk(struct layout *layout, int64_t hosts, int64_t cores_each)
{
	if (!hosts || !cores_each)
		return;
	layout->chunks[layout->chunk_count++] = (struct chunk){ hosts, cores_each };
	layout->hosts += hosts;
	layout->cores += hosts * cores_each;
}

static void spread_evenly(struct layout *layout, int64_t cores, int64_t hosts)
{
	add_chunk(layout, cores % hosts, cores / hosts + 1);
	add_chunk(layout, hosts - cores % hosts, cores / hosts);
}

static void lay_out_whole_nodes(const struct shape *shape, struct layout *layout)
{
	int64_t cores = value_or(shape->cores, 1);
	int64_t host_size = value_or(shape->host_size, 0);
	int64_t asked_each = value_or(shape->cores_on_each_host, 0);
	int64_t room_each = asked_each ? asked_each : value_or(shape->host_size, cores);
	int64_t hosts = value_or(shape->hosts, divide_up(cores, room_each));

	add_chunk(
	    layout, hosts, larger_of(larger_of(asked_each, host_size), divide_up(cores, hosts)));
	layout->whole_nodes = shape->whole_nodes;
	layout->fills_hosts = host_size > 0;
}

static bool lay_out_by_host_width(const struct shape *shape, struct layout *layout, struct diags *d)
{
	int64_t cores_each = shape->cores_on_each_host.value;
	int64_t cores = value_or(shape->cores, cores_each * value_or(shape->hosts, 1));
	if (shape->hosts.is_set && divide_up(cores, cores_each) != shape->hosts.value) {
		diag_error(d, shape->hosts.from, "layout-contradiction",
		    "%" PRId64 " cores at %" PRId64 " on each host need %s, not %" PRId64, cores,
		    cores_each, format_count(d->arena, divide_up(cores, cores_each), "host"),
		    shape->hosts.value);
		diag_hint(d, "leave out one of CpuNumber, SMPGranularity and HostNumber");
		return false;
	}
	if (cores_each > cores)
		diag_warning(d, shape->cores_on_each_host.from, "layout-reduced",
		    "%" PRId64 " cores on each host are more than the job's %" PRId64
		    "; it gets one host with %" PRId64,
		    cores_each, cores, cores);
	add_chunk(layout, cores / cores_each, cores_each);
	add_chunk(layout, 1, cores % cores_each);
	return true;
}

static void lay_out_by_host_count(const struct shape *shape, struct layout *layout, struct diags *d)
{
	int64_t hosts = shape->hosts.value;
	int64_t cores = value_or(shape->cores, hosts);
	if (hosts > cores)
		diag_warning(d, shape->hosts.from, "layout-reduced",
		    "%" PRId64 " hosts are more than the job's %s; each core gets a host", hosts,
		    format_count(d->arena, cores, "core"));
	spread_evenly(layout, cores, hosts);
}

static void lay_out_cores_alone(const struct shape *shape, struct layout *layout)
{
	int64_t cores = value_or(shape->cores, 1);
	if (cores > 1 && (shape->is_mpi.value || shape->spread.value)) {
		add_chunk(layout, cores, 1);
		layout->hosts = 0;
	} else {
		spread_evenly(layout, cores, divide_up(cores, value_or(shape->host_size, cores)));
	}
}

static const char *tell_layout(
    struct arena *a, const struct shape *shape, const struct layout *layout)
{
	if (layout->cores == 1 && !layout->whole_nodes.is_set)
		return "1 core";
	struct text how = { .arena = a };
	text_add(&how, format_count(a, layout->cores, "core"));
	if (!layout->hosts) {
		text_printf(&how, " on any hosts, by %s",
		    shape->is_mpi.value ? shape->is_mpi.how : shape->spread.how);
		return text_string(&how);
	}
	if (layout->hosts == 1)
		text_add(&how, " on one host");
	for (size_t i = 0; layout->hosts > 1 && i < layout->chunk_count; i++)
		text_printf(&how, "%s %s with %" PRId64, i ? " and" : " on",
		    format_count(a, layout->chunks[i].hosts, "host"), layout->chunks[i].cores_each);

	bool is_split_by_size =
	    layout->hosts > 1 && !shape->hosts.is_set && !shape->cores_on_each_host.is_set;
	if (layout->fills_hosts || is_split_by_size)
		text_printf(&how, ", as a host has %" PRId64 " (%s)", shape->host_size.value,
		    span_place(a, shape->host_size.from));
	else if (layout->whole_nodes.is_set)
		text_add(&how, ", however many a host has, as site.cores_per_host is not set");
	if (shape->cores.how)
		text_printf(&how, ", by %s", shape->cores.how);
	return text_string(&how);
}

static struct span first_place(const struct shape *shape)
{
	const struct amount *causes[] = { &shape->cores, &shape->cores_on_each_host, &shape->hosts,
		&shape->whole_nodes };
	for (size_t i = 0; i < COUNT_OF(causes); i++)
		if (causes[i]->is_set)
			return causes[i]->from;
	return NOWHERE;
}

bool layout_resolve(
    struct arena *a, const struct shape *shape, struct layout *layout, struct diags *d)
{
	*layout = (struct layout){ .host_size = value_or(shape->host_size, 0),
		.from = first_place(shape) };
	if (shape->whole_nodes.value)
		lay_out_whole_nodes(shape, layout);
	else if (shape->cores_on_each_host.is_set && !lay_out_by_host_width(shape, layout, d))
		return false;
	else if (!shape->cores_on_each_host.is_set && shape->hosts.is_set)
		lay_out_by_host_count(shape, layout, d);
	else if (!shape->cores_on_each_host.is_set)
		lay_out_cores_alone(shape, layout);

	if (layout->cores > JOB_MAX_CORES)
		return diag_error(d, layout->from, "out-of-range",
		    "%" PRId64 " cores in all are more than the limit of %" PRId64, layout->cores,
		    JOB_MAX_CORES);
	layout->is_tasks = layout->hosts != 1 || shape->is_mpi.value;
	layout->how = tell_layout(a, shape, layout);
	return true;
}
