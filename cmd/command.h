/* What every subcommand is given, and how it declares its options. */
#pragma once

#include "base/outcome.h"
#include "base/table.h"
#include "site/site.h"
#include "translators/job.h"

struct command_option {
	const char *name;
	const char *value_name; /* NULL for a flag */
	const char *help;
	char letter; /* may be 0 */
};

#define OPTION_JSON \
	{ \
		"json", NULL, "Print JSON, one object a line.", 0 \
	}
#define OPTION_DRY_RUN \
	{ \
		"dry-run", NULL, "Show what would be done, and change nothing.", 0 \
	}
#define OPTION_STRICT \
	{ \
		"strict", NULL, "Treat warnings as errors.", 0 \
	}
#define OPTION_PROXY \
	{ \
		"proxy", "FILE", "The submitter's X.509 proxy. Default: $X509_USER_PROXY.", 0 \
	}

struct invocation {
	struct arena *arena;
	struct diags *diags; /* main prints what is left in it */
	char **argv;         /* as the program got it */
	const struct command_entry *entry;
	const struct site *site;
	struct strings operands;
	struct strings
	    *option_values; /* by position among the command's options, then the common ones */
};

struct command {
	const char *operands;                 /* for the usage line */
	const char *details;                  /* for --help; may be NULL */
	const struct command_option *options; /* ends with a row that has no name */
	bool stops_at_operand;                /* the rest is another program's command line */
	enum outcome (*run)(struct invocation *call);
};

struct command_entry {
	const char *name;
	const char *summary;
	const struct command *command;
};

/* Both end with a row that has no name. */
extern const struct command_entry commands[];
extern const struct command_option common_options[];

/* Reads options and operands from argv, whose first word is the command's name. */
enum outcome command_parse(struct invocation *call, int argc, char **argv);

bool option_is_given(const struct invocation *call, const char *name);
/* The last value, or NULL. */
const char *option_text(const struct invocation *call, const char *name);
const struct strings *option_values(const struct invocation *call, const char *name);
/* Leaves `value` alone if the option is absent. False means that a usage error is reported. */
bool option_integer(
    const struct invocation *call, const char *name, int64_t least, int64_t most, int64_t *value);

/* For the command's results, by --json and --quiet. `columns` is NULL if they are sentences. */
struct table command_table(const struct invocation *call, const struct column *columns);

enum outcome usage_error(const struct invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* In context.c: what commands start from. Failures are reported in call->diags. */

/* `path` NULL means --site, then $CEBATCH_SITE, then the system's file. --set and --backend apply.
 */
struct site *command_load_site(const struct invocation *call, const char *path);

/* A JDL file or the like; `outcome` says how it failed. */
const struct source *command_read_source(
    struct arena *a, const char *path, enum outcome *outcome, struct diags *d);

/* From --proxy or $X509_USER_PROXY; NULL without one.  */
enum outcome command_read_proxy(const struct invocation *call, const struct identity **identity);
