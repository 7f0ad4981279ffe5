/* Operations and functions on values. Nothing outside jdl/ includes this. */
#pragma once

#include "jdl/eval.h"

struct jdl_value value_boolean(bool truth);
struct jdl_value value_integer(int64_t integer);
struct jdl_value value_real(double real);
struct jdl_value value_string(const char *text);
struct jdl_value value_error(const char *why);

struct jdl_value apply_unary(enum jdl_operation operation, struct jdl_value operand);
/* All but && and ||, which must not evaluate both sides. */
struct jdl_value apply_binary(
    enum jdl_operation operation, struct jdl_value left, struct jdl_value right);
struct jdl_value apply_choice(struct jdl_evaluator *e, const struct jdl_scope *scope,
    const struct jdl_node *condition, const struct jdl_node *if_true,
    const struct jdl_node *if_false);
struct jdl_value apply_function(struct jdl_evaluator *e, struct jdl_bound call);
