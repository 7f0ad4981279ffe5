/* Host names in the short form that admins read: nid000[14-29,32-45],login1 */
#pragma once

#include "base/text.h"

/* Sorted, with each name once. */
const char *host_list_compress(struct arena *a, const struct strings *hosts);
