#include "translators/read/dirac_sizes.h"

#include <inttypes.h>
#include <strings.h>

#include "base/units.h"
#include "translators/sizes.h"

enum {
	MAX_PROCESSORS = 1024,
	MIB_IN_GB = 1000, /* as DIRAC's matcher counts */
	LEAST_WORK_HS06_S = 100,
	DOUBTFUL_RAM = 100, /* few jobs need more GB, or fewer MB */
};

struct wishes {
	struct amount cores;
	struct amount whole_node;
	struct demand demand;
};

static struct amount read_processors(const struct dirac_pass *p)
{
	struct amount exact = dirac_integer(p, "NumberOfProcessors", 1, MAX_PROCESSORS);
	struct amount least = dirac_integer(p, "MinNumberOfProcessors", 1, MAX_PROCESSORS);
	struct amount most = dirac_integer(p, "MaxNumberOfProcessors", 1, MAX_PROCESSORS);
	if (exact.is_set)
		return exact;
	if (most.is_set && most.value < least.value)
		diag_error(p->diags, most.from, "contradiction",
		    "MaxNumberOfProcessors is below MinNumberOfProcessors");
	else if (most.value != least.value)
		diag_note(p->diags, most.is_set ? most.from : least.from, "dirac-differs",
		    "of a range of processors the job gets the least that it can run on");
	return least;
}

static struct amount gigabytes(struct arena *a, struct amount size)
{
	size.how = arena_printf(a, "%s: %" PRId64 " GB x %d = %" PRId64 " MiB", size.how,
	    size.value, MIB_IN_GB, size.value * MIB_IN_GB);
	size.value *= MIB_IN_GB;
	return size;
}

/* DIRAC counts MaxRAM in GB. Nobody means a terabyte by 2000, so that is MB, as MinRAM is. */
static struct amount read_ram(const struct dirac_pass *p)
{
	struct amount least = dirac_integer(p, "MinRAM", 0, JOB_MAX_MIB);
	struct amount most = dirac_integer(p, "MaxRAM", 0, JOB_MAX_MIB);
	if (!least.is_set && most.value >= DOUBTFUL_RAM)
		diag_note(p->diags, most.from, "dirac-differs",
		    "a MaxRAM of %d or more is taken for MB, and a smaller one for GB", MIB_IN_GB);
	if (!least.is_set && most.value && most.value < MIB_IN_GB)
		return gigabytes(p->arena, most);
	struct amount larger = amount_larger(least, most);
	if (larger.value && larger.value < DOUBTFUL_RAM)
		diag_warning(p->diags, larger.from, "dirac-differs",
		    "with MinRAM the unit is MB, so the job asks for only %" PRId64 " MB",
		    larger.value);
	return larger.value ? larger : (struct amount){ 0 };
}

static struct amount read_wall_time(const struct dirac_pass *p)
{
	const struct setting *power = &p->site->dirac_cpu_power;
	struct amount work = dirac_integer(p, "CPUTime", 0, JOB_MAX_WALL_S);
	if (!work.value)
		return (struct amount){ 0 };
	if (!power->text) {
		diag_warning(p->diags, work.from, "not-supported",
		    "CPUTime requests no time: it is work in HS06-seconds, and dirac.cpu_power is "
		    "not set");
		return (struct amount){ 0 };
	}
	work.value = larger_of(work.value, LEAST_WORK_HS06_S);
	int64_t wall_s = smaller_of(
	    divide_up(work.value * SETTING_DECIMAL_SCALE, power->number), JOB_MAX_WALL_S);
	return amount_of(wall_s, work.from,
	    arena_printf(p->arena, "CPUTime: %" PRId64 " HS06-seconds / %s = %" PRId64 " s",
	        work.value, setting_cite(p->arena, "dirac.cpu_power", power), wall_s));
}

/* The number of a tag such as 8Processors; unset for any other tag. */
static struct amount tag_number(
    const struct dirac_pass *p, struct label tag, const char *unit, int64_t max)
{
	size_t digits = strspn(tag.text, DIGITS);
	int64_t value;
	if (!digits || strcasecmp(tag.text + digits, unit) != 0)
		return (struct amount){ 0 };
	if (!parse_integer(arena_strndup(p->arena, tag.text, digits), &value) || value < 1 ||
	    value > max) {
		diag_error(p->diags, tag.from, "out-of-range",
		    "the number in the tag %s must be between 1 and %" PRId64,
		    string_excerpt(p->arena, tag.text), max);
		value = 1;
	}
	return amount_of(value, tag.from, arena_printf(p->arena, "the tag %s", tag.text));
}

static bool is_known_to_site(const struct dirac_pass *p, const char *tag)
{
	const char *quoted = arena_printf(p->arena, "\"%s\"", tag);
	FOR_EACH (rule, &p->site->rules)
		if ((*rule)->when.text && strcasestr((*rule)->when.text, quoted))
			return true;
	return false;
}

static void read_tag(const struct dirac_pass *p, struct label tag, struct wishes *wishes)
{
	struct amount *ram = &wishes->demand.of[RESOURCE_RAM_MIB][PER_HOST];
	struct amount cores = tag_number(p, tag, "Processors", MAX_PROCESSORS);
	struct amount size = tag_number(p, tag, "GB", JOB_MAX_MIB / MIB_IN_GB);
	if (strcasecmp(tag.text, "MultiProcessor") == 0)
		cores = amount_of(2, tag.from, "the tag MultiProcessor");

	if (cores.is_set) {
		wishes->cores = amount_larger(wishes->cores, cores);
	} else if (size.is_set) {
		*ram = amount_larger(*ram, gigabytes(p->arena, size));
	} else if (strcasecmp(tag.text, "WholeNode") == 0) {
		wishes->whole_node = amount_of(true, tag.from, NULL);
	} else {
		strings_add(p->arena, &wishes->demand.tags, tag.text);
		if (is_known_to_site(p, tag.text))
			return;
		diag_warning(p->diags, tag.from, "requirement-unknown",
		    "the tag %s requests nothing: no rule of this site names it",
		    string_excerpt(p->arena, tag.text));
		diag_hint(p->diags, "a rule can test member(\"%s\", tags)",
		    string_excerpt(p->arena, tag.text));
	}
}

struct demand dirac_sizes_translate(const struct dirac_pass *p)
{
	struct wishes wishes = { .cores = read_processors(p) };
	wishes.demand.of[RESOURCE_RAM_MIB][PER_HOST] = read_ram(p);
	wishes.demand.of[RESOURCE_WALL_S][PER_JOB] = read_wall_time(p);
	struct label whole_node = dirac_text(p, "WholeNode");
	if (whole_node.text && string_is_one_of(whole_node.text, "1 yes true y"))
		wishes.whole_node = amount_of(true, whole_node.from, NULL);

	const struct labels lists[] = { dirac_list(p, "Tags"), dirac_list(p, "Tag") };
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		FOR_EACH (tag, &lists[i])
			read_tag(p, *tag, &wishes);

	if (wishes.cores.value > 1)
		dirac_put_integer(p, "HostNumber", amount_of(1, wishes.cores.from, NULL));
	/* DIRAC's old MPI jobs, whose cores may land anywhere. */
	if (!wishes.cores.is_set)
		wishes.cores = dirac_integer(p, "CPUNumber", 1, JOB_MAX_CORES);
	dirac_put_integer(p, "CpuNumber", wishes.cores);
	dirac_put_integer(p, "WholeNodes", wishes.whole_node);
	return wishes.demand;
}
