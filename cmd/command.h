/* What every subcommand is given, and the table of them. */
#pragma once

#include "cmd/options.h"
#include "site/site.h"
#include "translators/job.h"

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

enum site_need {
	NEEDS_WHOLE_SITE,
	NEEDS_NO_RULES, /* so a mistake in one is only a warning */
	LOADS_SITE_ITSELF,
};

struct command {
	const char *operands;                 /* for the usage line */
	const char *details;                  /* for --help; may be NULL */
	const struct command_option *options; /* ends with a row that has no name */
	bool stops_at_operand;                /* the rest is another program's command line */
	enum site_need site_need;
	int highest_status;    /* if set, it stands for every higher exit status */
	int64_t cron_period_s; /* in the shipped crontab; `health` misses such a command's runs */
	enum outcome (*run)(struct invocation *call);
};

/* Who needs a command. --help groups them by it. */
enum audience {
	FOR_USERS,
	FOR_SETTING_UP,
	FOR_OPERATING,
	FOR_CRON,
	FOR_MESOS,
	FOR_GATEWAYS,
	FOR_EVERYONE,
};

struct command_entry {
	const char *name;
	enum audience audience;
	const char *summary;
	const struct command *command;
};

/* Ends with a row that has no name. */
extern const struct command_entry commands[];
