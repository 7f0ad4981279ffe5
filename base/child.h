/* Runs other programs: from an argv, never through a shell, and always with a deadline. */
#pragma once

#include "base/text.h"

/* An argv for `struct child`: CHILD_ARGV("qdel", id). */
#define CHILD_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct child {
	const char *const *argv;
	const char *bin_dir;   /* where argv[0] is; NULL searches PATH */
	const char *directory; /* where it starts; NULL for ours */
	int64_t timeout_s;
	const char *input;              /* all of standard input, or NULL for none */
	const char *hidden_prefixes[2]; /* variables whose names start so are not passed on */
	const char *const *settings;    /* NAME=value to add to the environment; ends with NULL */
	int inherited_fd;               /* stays open in the child if above 2: a lock, say */
	/* If set, takes standard output as it comes instead of `out`; false stops the child. */
	bool (*consume)(void *consumer, const char *bytes, size_t length);
	void *consumer;
};

enum child_end {
	CHILD_EXITED,
	CHILD_NOT_STARTED, /* so it certainly did nothing */
	CHILD_TIMED_OUT,
	CHILD_KILLED, /* by a signal, or by us for saying too much */
};

struct child_result {
	enum child_end end;
	int exit_code; /* -1 unless it exited */
	const char *out;
	const char *err;
	const char *words; /* one line for a message: the program, how it ended and what it said */
};

/*
 * The child gets a process group of its own, which is killed at the deadline. If we are killed
 * first, the child still finds all its input, and an alarm ends it at the deadline.
 */
struct child_result child_run(struct arena *a, const struct child *child);

/* True if the text is in the child's standard output or error. */
bool child_said(const struct child_result *result, const char *text);
