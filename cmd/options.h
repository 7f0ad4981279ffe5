/* How a command declares its options, and reads them from the command line. */
#pragma once

#include "base/moment.h"
#include "base/outcome.h"
#include "base/table.h"

struct invocation;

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
#define OPTION_QUIET \
	{ \
		"quiet", NULL, "Print nothing unless something is wrong.", 0 \
	}
#define OPTION_STRICT \
	{ \
		"strict", NULL, "Treat warnings as errors.", 0 \
	}
#define OPTION_DIALECT \
	{ \
		"dialect", "NAME", \
		    "Whose JDL it is: auto, glite or dirac. Default: site.dialect.", 0 \
	}
#define OPTION_PROXY \
	{ \
		"proxy", "FILE", "The submitter's X.509 proxy. Default: $X509_USER_PROXY.", 0 \
	}
#define OPTION_TOKEN \
	{ \
		"token", "FILE", "The job's bearer token for storage. Default: WLCG's discovery.", \
		    0 \
	}

/* Ends with a row that has no name. */
extern const struct command_option common_options[];

/* Reads options and operands from argv, whose first word is the command's name. */
enum outcome command_parse(struct invocation *call, int argc, char **argv);

bool option_is_given(const struct invocation *call, const char *name);
/* The last value, or NULL. */
const char *option_text(const struct invocation *call, const char *name);
const struct strings *option_values(const struct invocation *call, const char *name);
/* Leaves `value` alone if the option is absent. False means that a usage error is reported. */
bool option_integer(
    const struct invocation *call, const char *name, int64_t min, int64_t max, int64_t *value);

/* The same for a point in time. */
bool option_moment(
    const struct invocation *call, const char *name, enum direction direction, int64_t *epoch_s);

/* For the command's results, by --json and --quiet. `columns` is NULL if they are sentences. */
struct table command_table(const struct invocation *call, const struct column *columns);

enum outcome usage_error(const struct invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
