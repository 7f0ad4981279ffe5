#include "translators/sizes.h"

#include <inttypes.h>

#include "base/units.h"
#include "translators/layout.h"

struct amount amount_of(int64_t value, struct span from, const char *how)
{
	return (struct amount){ true, value, from, how };
}

struct amount amount_from_setting(const struct setting *setting, const char *how)
{
	return setting->text ? amount_of(setting->number, setting->at, how) : (struct amount){ 0 };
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
		memory.per_host_mib = amount_larger(
		    memory.per_host_mib, shared_among(a, asked[PER_JOB], layout->hosts, "host"));
	else
		memory.per_core_mib = amount_larger(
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
	sizes->cpu_s = amount_larger(
	    cpu_s[PER_JOB], amount_for_cores(a, cpu_s[PER_CORE], sizes->layout.cores, "s"));
	sizes->ram = resolve_memory(a, demand->of[RESOURCE_RAM_MIB], &sizes->layout);
	sizes->vmem = resolve_memory(a, demand->of[RESOURCE_VMEM_MIB], &sizes->layout);
	return true;
}
