#include "site/resources.h"

const char *resource_name(enum resource resource)
{
	static const char *const names[] = { "wall time", "CPU time", "RAM", "virtual memory" };
	return names[resource];
}

const char *resource_unit(enum resource resource)
{
	return resource <= RESOURCE_CPU_S ? "s" : "MiB";
}
