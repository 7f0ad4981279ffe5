#include "site/glue.h"

#include <string.h>
#include <strings.h>

#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"

#define GLUE_TAGS "GlueHostApplicationSoftwareRunTimeEnvironment"

const struct glue_attribute glue_attributes[] = {
	{ "GlueCEPolicyMaxWallClockTime", RESOURCE_WALL_S, PER_JOB, MINUTE_S, false },
	{ "GlueCEPolicyMaxObtainableWallClockTime", RESOURCE_WALL_S, PER_JOB, MINUTE_S, false },
	{ "GlueCEPolicyMaxCPUTime", RESOURCE_CPU_S, PER_JOB, MINUTE_S, true },
	{ "GlueCEPolicyMaxObtainableCPUTime", RESOURCE_CPU_S, PER_JOB, MINUTE_S, true },
	{ "GlueHostMainMemoryRAMSize", RESOURCE_RAM_MIB, PER_HOST, 1, true },
	{ "GlueHostMainMemoryVirtualSize", RESOURCE_VMEM_MIB, PER_HOST, 1, true },
	{ "GLUE2ComputingShareMaxWallTime", RESOURCE_WALL_S, PER_JOB, 1, false },
	{ "GLUE2ComputingShareMaxMultiSlotWallTime", RESOURCE_WALL_S, PER_JOB, 1, false },
	{ "GLUE2ComputingShareMaxCPUTime", RESOURCE_CPU_S, PER_CORE, 1, false },
	{ "GLUE2ComputingShareMaxTotalCPUTime", RESOURCE_CPU_S, PER_JOB, 1, false },
	{ "GLUE2ComputingShareMaxMainMemory", RESOURCE_RAM_MIB, PER_JOB, 1, false },
	{ "GLUE2ComputingShareGuaranteedMainMemory", RESOURCE_RAM_MIB, PER_JOB, 1, false },
	{ "GLUE2ComputingShareMaxVirtualMemory", RESOURCE_VMEM_MIB, PER_JOB, 1, false },
	{ "GLUE2ComputingShareGuaranteedVirtualMemory", RESOURCE_VMEM_MIB, PER_JOB, 1, false },
	{ "GLUE2ExecutionEnvironmentMainMemorySize", RESOURCE_RAM_MIB, PER_HOST, 1, false },
	{ "GLUE2ExecutionEnvironmentVirtualMemorySize", RESOURCE_VMEM_MIB, PER_HOST, 1, false },
	/* Not GLUE, but what HTCondor-CE sends. */
	{ "Walltime", RESOURCE_WALL_S, PER_JOB, 1, false },
	{ 0 },
};

const struct glue_attribute *glue_find(const char *name)
{
	for (const struct glue_attribute *row = glue_attributes; name && row->name; row++)
		if (strcasecmp(row->name, name) == 0)
			return row;
	return NULL;
}

const char *glue_near_miss(const char *name)
{
	struct spelling spelling = { .written = name };
	spelling_offer(&spelling, GLUE_TAGS);
	for (const struct glue_attribute *row = glue_attributes; row->name; row++) {
		spelling_offer(&spelling, row->name);
		/* The last part alone, such as RAMSize. */
		if (!spelling.best && strlen(name) > 5 && strcasestr(row->name, name))
			return row->name;
	}
	return spelling.best_distance ? spelling.best : NULL;
}

bool glue_is_tag_list(const char *name)
{
	return name && string_is_one_of(name, GLUE_TAGS " GLUE2ApplicationEnvironmentAppName");
}
