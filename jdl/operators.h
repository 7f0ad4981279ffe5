/* Operations on values. Nothing outside jdl/ includes this. */
#pragma once

#include "jdl/value.h"

struct jdl_value apply_unary(enum jdl_operation operation, struct jdl_value operand);
/* All but && and ||, which must not evaluate both sides. */
struct jdl_value apply_binary(
    enum jdl_operation operation, struct jdl_value left, struct jdl_value right);
