/* Located errors, warnings and notes. Stages collect them; only commands print them. */
#pragma once

#include <stdio.h>

#include "base/source.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };
extern const char *const severity_names[];

struct diag {
	enum severity severity;
	struct span at;
	const char *code; /* stable; each one is explained in cmd/codes.def */
	const char *message;
	const char *hint;
	bool hint_is_reason;
};

/* Start with `struct diags d = { .arena = a };`. Sources must outlive the printing. */
struct diags {
	struct arena *arena;
	VECTOR_OF(struct diag);
	bool warnings_are_errors;
	bool refusals_are_warnings;
	size_t error_count;
	size_t dropped_count; /* beyond what anyone would read */
};

#define DIAG_FORMAT __attribute__((format(printf, 4, 5)))

/* The input is malformed. Returns false, so that a check can end with it. */
bool diag_error(
    struct diags *d, struct span at, const char *code, const char *format, ...) DIAG_FORMAT;
/* The input is well formed but cannot be run here: an error, except in `describe`. */
void diag_refusal(
    struct diags *d, struct span at, const char *code, const char *format, ...) DIAG_FORMAT;
void diag_warning(
    struct diags *d, struct span at, const char *code, const char *format, ...) DIAG_FORMAT;
void diag_note(
    struct diags *d, struct span at, const char *code, const char *format, ...) DIAG_FORMAT;
/* Adds advice to the latest diagnostic. */
void diag_hint(struct diags *d, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Says why, in place of advice. */
void diag_reason(struct diags *d, const char *reason);

/* An empty collection with the settings of `model`, for work that may be thrown away. */
struct diags diags_scratch(const struct diags *model);
/* A copy of a diagnostic from another collection. */
void diags_add(struct diags *d, const struct diag *diag);
void diags_append(struct diags *d, const struct diags *more);

/* Prints what has been collected and forgets it; `error_count` stays. */
void diags_print(struct diags *d, FILE *out);
/* The errors on one line, for a protocol that has no room for more. */
const char *diags_summary(const struct diags *d);
