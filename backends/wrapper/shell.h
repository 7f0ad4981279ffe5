/*
 * The one way in which text enters a job script. No line of the result starts with anything that a
 * scheduler could take for a directive, and the result is printable UTF-8 whatever went in.
 */
#pragma once

#include "translators/job.h"

/* Start with `struct shell sh = { .text.arena = a };`. */
struct shell {
	struct text text;
	bool has_parameter; /* JOB_PARAMETER_MARK becomes the array task's value */
	bool has_job_id;    /* JOB_ID_MARK becomes the scheduler's id; never in an array */
};

/* Each adds one shell word. */
void shell_add_quoted(struct shell *sh, const char *text);
/* A job that stages writes a file of the submit host into a copy of its own. */
void shell_add_path(struct shell *sh, const char *path, bool is_on_submit_host);
/* * ? and [] stay patterns. */
void shell_add_pattern(struct shell *sh, const char *pattern);
void shell_add_word(struct shell *sh, const struct word *word);

/* Defines what quoted text refers to; it must come first in the script. */
extern const char shell_preamble[];
