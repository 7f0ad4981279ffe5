/* The grammar's actions: inner nodes, with their depth checked. */
#pragma once

#include "jdl/parser_state.h"

/* Operands that a kind does not have are NULL. */
struct jdl_node *parser_operation(struct parser *p, enum jdl_kind kind, struct span at,
    const struct jdl_node *left, const struct jdl_node *right, const struct jdl_node *condition);
struct jdl_node *parser_unary(
    struct parser *p, struct span at, enum jdl_operation operation, const struct jdl_node *operand);
struct jdl_node *parser_binary(struct parser *p, struct span at, enum jdl_operation operation,
    const struct jdl_node *left, const struct jdl_node *right);
struct jdl_node *parser_append(
    struct parser *p, struct jdl_node *list, const struct jdl_node *item);
void parser_attribute(
    struct parser *p, struct jdl_ad *ad, const struct jdl_node *key, const struct jdl_node *value);
struct jdl_node *parser_record(struct parser *p, struct jdl_ad *ad, struct span at);
