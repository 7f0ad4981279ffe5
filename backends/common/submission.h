/* What a back end renders: directives with their reasons, and the text that is handed over. */
#pragma once

#include "backends/common/directive_options.h"
#include "store/prepared_job.h"

#define REASON_ARRAY "one task for each parameter; the wrapper maps a task's number to its value"
#define REASON_HELD "--hold"
#define REASON_TAG "tells this job from any other that gets its number"
#define REASON_WRAPPER "the wrapper runs under bash, and keeps its own log"

struct directive {
	const char *text; /* without the scheduler's prefix */
	struct span from;
	const char *why;
};

struct submission {
	struct arena *arena;
	const char *prefix; /* "#$ ", say */
	struct {
		VECTOR_OF(struct directive);
	} directives;
	const char *text;     /* the script, or an HTTP request's body */
	const char *job_name; /* as the scheduler will show it; may be NULL */
	const char *place;    /* the clusters or the server that it names; may be NULL */
};

struct submission *submission_new(struct arena *a, const char *prefix);

void submission_add(struct submission *s, struct span from, const char *why, const char *format,
    ...) __attribute__((format(printf, 4, 5)));
/* A rule may give its directive with the prefix or without. */
const char *submission_without_prefix(const struct submission *s, const char *directive);
/* Adds the site rules' raw directives. */
void submission_add_raw(struct submission *s, const struct plan *plan);
/* The value that the directives so far give to an option, under its full name; or NULL. */
const char *submission_option(
    const struct submission *s, option_reader *read_options, const char *name);
/* Adds the options that the wrapper needs, which allow or forbid a rerun as the plan says. */
void submission_add_wrapper(
    struct submission *s, const struct plan *plan, const char *why, const char *options);
/* Sets `text` to a script: the directives, then the body. */
void submission_finish_script(struct submission *s, const char *body);

/* One note for each directive. */
void submission_explain(const struct submission *s, struct diags *d);

/* The job's name, or its executable's, in the characters that every scheduler takes. */
struct label submission_job_name(struct arena *a, const struct job *job);

/* Whether the job should have nodes held for it. Set only if so. */
struct amount submission_reservation(struct arena *a, const struct plan *plan, const char *key_name,
    const struct setting *from_cores);

/* "`how`; `more`", for a reason in several steps. */
const char *reason_join(struct arena *a, const char *how, const char *more);
/* Who holds the job to its RAM, where `scheduler_role` says what the scheduler does. */
const char *reason_for_ram(
    struct arena *a, const struct plan *plan, const char *how, const char *scheduler_role);

/* For a figure per host where the scheduler does not know which cores will share one. */
void warn_charged_per_core(
    struct diags *d, struct amount per_host, const char *what, const char *scheduler);
