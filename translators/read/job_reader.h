/* From JDL to normalized jobs. */
#pragma once

#include "translators/read/requirements.h"

struct jobs {
	VECTOR_OF(struct job *);
};

struct job_reading {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	bool missing_files_are_warnings; /* a collection's File, in describe and dry runs */
	bool is_glite;                   /* whatever site.dialect says */
};

/* Adds the file's job, or the nodes of its collection. False means that the diagnostics say why. */
bool jobs_read(const struct job_reading *reading, const struct source *src, struct jobs *jobs);

/* One record. A collection's node has the collection as its scope's parent. NULL on mistakes. */
struct job *job_read(
    const struct job_reading *reading, struct jdl_evaluator *e, const struct jdl_scope *scope);

/*
 * For requests that are not JDL, such as a gateway's: start with job_new, fill in the shape and the
 * payload, and end with job_finish, which applies the requirements and works out the sizes.
 */
struct job *job_new(struct arena *a, const struct site *site, struct span at);
bool job_finish(
    const struct term_reader *r, const struct requirements *requirements, struct job *job);
