/* A tree as ClassAd text, for requests that never were one text. */
#pragma once

#include "jdl/tree.h"

const char *jdl_print_ad(struct arena *a, const struct jdl_ad *ad);
