/* Typed reading of JDL attributes, and a report of those left unread. */
#pragma once

#include "jdl/eval.h"
#include "site/site.h"
#include "translators/job.h"

struct attribute_reader {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	const struct jdl_scope *scope;
	struct jdl_evaluator *evaluator;
};

/* Marks the attribute as used. The node is NULL if the job lacks it. `at` may be NULL. */
struct jdl_bound attribute_take(
    const struct attribute_reader *r, const char *name, struct span *at);

/* In all of these an empty string counts as absent, and a mistake is reported and gives absent. */
struct label attribute_text(const struct attribute_reader *r, const char *name);
struct amount attribute_integer(
    const struct attribute_reader *r, const char *name, int64_t min, int64_t max);
struct amount attribute_flag(const struct attribute_reader *r, const char *name);
/* A list, whose inner lists are flattened, or one string. */
struct labels attribute_list(const struct attribute_reader *r, const char *name);
/* As attribute_text and attribute_list, within the limits for paths and sandboxes. */
struct label attribute_path(const struct attribute_reader *r, const char *name);
struct labels attribute_paths(const struct attribute_reader *r, const char *name);

/* The text of a string or number; else a mistake is reported. */
const char *attribute_value_text(
    const struct attribute_reader *r, const char *name, struct jdl_value value, struct span at);

/* Reports every attribute of r->scope that nothing has read. */
void attributes_report_unused(const struct attribute_reader *r);
