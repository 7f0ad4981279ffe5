/* The ClassAd functions that job descriptions use. */
#pragma once

#include "jdl/eval.h"

struct jdl_value apply_function(struct jdl_evaluator *e, struct jdl_bound call);

/* Why a call can never work (no such function, or the wrong number of arguments), or NULL. */
const char *jdl_call_mistake(struct arena *a, const struct jdl_node *call);
