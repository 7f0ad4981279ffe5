/* The GLUE attributes that become limits. The same rows give hints and the reference page. */
#pragma once

#include <stdbool.h>

#include "site/resources.h"

#define GLUE_HOST_SIZE "GlueHostArchitectureSMPSize"

struct glue_attribute {
	const char *name; /* matched without regard to case or dots */
	enum resource resource;
	enum scope scope;
	int64_t scale;       /* to seconds or MiB */
	bool has_site_scope; /* GLUE 1.3 does not say; site.cpu_time or site.memory does */
};

/* Ends with a row that has no name. */
extern const struct glue_attribute glue_attributes[];

const struct glue_attribute *glue_find(const char *name);
/* The known name that this one is probably a misspelling of, or NULL. */
const char *glue_near_miss(const char *name);
bool glue_is_tag_list(const char *name);
