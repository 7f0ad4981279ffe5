#include "translators/sizes.h"

#include <inttypes.h>

#include "base/units.h"
#include "translators/layout.h"

const char *resource_name(enum resource resource)
{
	static const char *const names[] = { "wall time", "CPU time", "RAM", "virtual memory" };
	return names[resource];
}

const char *resource_unit(enum resource resource)
{
	return resource <= RESOURCE_CPU_S ? "s" : "MiB";
}

struct amount amount_of(int64_t value, struct span from, const char *how)
{
	return (struct amount){ true, value, from, how };
}

struct amount amount_from_setting(const struct setting *setting, const char *how)
{
	return setting->text ? amount_of(setting->number, setting->at, how) : (struct amount){ 0 };
}

static struct amount larger_amount(struct amount left, struct amount right)
{
	return right.is_set && (!left.is_set || right.value > left.value) ? right : left;
}

static struct amount times_cores(
    struct arena *a, struct amount each, int64_t cores, const char *unit)
{
	if (each.is_set && cores > 1) {
		each.value *= cores;
		each.how = arena_printf(a, "%s; x %" PRId64 " cores = %" PRId64 " %s", each.how,
		    cores, each.value, unit);
	}
	return each;
}

static struct amount shared_among(
    struct arena *a, struct amount total, int64_t parts, const char *noun)
{
	if (total.is_set && parts > 1) {
		total.value = divide_up(total.value, parts);
		total.how = arena_printf(a, "%s; / %s = %" PRId64 " MiB", total.how,
		    format_count(a, parts, noun), total.value);
	}
	return total;
}

static struct memory resolve_memory(
    struct arena *a, const struct amount asked[SCOPE_COUNT], const struct layout *layout)
{
	struct memory memory = { asked[PER_HOST], asked[PER_CORE] };
	if (layout->hosts && layout->chunk_count == 1)
		memory.per_host_mib = larger_amount(
		    memory.per_host_mib, shared_among(a, asked[PER_JOB], layout->hosts, "host"));
	else
		memory.per_core_mib = larger_amount(
		    memory.per_core_mib, shared_among(a, asked[PER_JOB], layout->cores, "core"));
	return memory;
}

bool sizes_resolve(struct arena *a, const struct shape *shape, const struct demand *demand,
    struct sizes *sizes, struct diags *d)
{
	if (!layout_resolve(a, shape, &sizes->layout, d))
		return false;
	const struct amount *cpu_s = demand->of[RESOURCE_CPU_S];
	sizes->gpus = shape->gpus.value > 0 ? shape->gpus : (struct amount){ 0 };
	sizes->wall_s = demand->of[RESOURCE_WALL_S][PER_JOB];
	sizes->cpu_s = larger_amount(
	    cpu_s[PER_JOB], times_cores(a, cpu_s[PER_CORE], sizes->layout.cores, "s"));
	sizes->ram = resolve_memory(a, demand->of[RESOURCE_RAM_MIB], &sizes->layout);
	sizes->vmem = resolve_memory(a, demand->of[RESOURCE_VMEM_MIB], &sizes->layout);
	return true;
}

struct amount memory_on_host(struct arena *a, const struct memory *memory, int64_t cores)
{
	return larger_amount(
	    memory->per_host_mib, times_cores(a, memory->per_core_mib, cores, "MiB"));
}

struct amount memory_peak(struct arena *a, const struct memory *memory, const struct layout *layout)
{
	return memory_on_host(a, memory, layout->chunks[0].cores_each);
}

struct amount memory_total(
    struct arena *a, const struct memory *memory, const struct layout *layout)
{
	struct amount total = memory_peak(a, memory, layout);
	if (!total.is_set || layout->hosts == 1)
		return total;
	total.value = 0;
	for (size_t i = 0; i < layout->chunk_count; i++)
		total.value += layout->chunks[i].hosts *
		    memory_on_host(a, memory, layout->chunks[i].cores_each).value;
	total.how = arena_printf(a, "%s; over %s = %" PRId64 " MiB", total.how,
	    layout->hosts ? format_count(a, layout->hosts, "host")
	                  : format_count(a, layout->cores, "core"),
	    total.value);
	return total;
}
