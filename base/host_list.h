/* Host names in the short form that admins read: nid000[14-29,32-45],login1 */
#pragma once

#include "base/text.h"

enum { HOST_LIST_MAX_HOSTS = 100000 };

/* Adds the names. False if the list is malformed, or makes too many. */
bool host_list_expand(struct arena *a, const char *list, struct strings *hosts);
/* Sorted, with each name once. */
const char *host_list_compress(struct arena *a, const struct strings *hosts);
/* In lower case and without its domain. An address stays whole. */
const char *host_short_name(struct arena *a, const char *host);
const char *own_host_name(struct arena *a);
