/* What the site file says. Keys are listed in keys/, and each is a member here: site->sge_pe. */
#pragma once

#include "base/caller.h"
#include "base/diag.h"
#include "base/text.h"
#include "table/names.h"

struct jdl_ad;
struct jdl_node;

enum { SETTING_DECIMAL_SCALE = 1000 }; /* a decimal's number is in thousandths */

struct setting {
	const char *text;     /* as written, or the default; NULL if there is neither */
	int64_t number;       /* of a count, time (seconds), size (MiB) or flag */
	struct span at;       /* nowhere for a default */
	struct strings words; /* of a key that takes several */
	const struct jdl_node *expression; /* of a condition */
};

enum measure {
#define MEASURE(name, ...) MEASURE_##name,
#include "site/keys/measure.def"
#undef MEASURE
	MEASURE_COUNT
};

struct rule {
	const char *name;
#define RULE_KEY(name, ...) struct setting name;
#include "site/keys/rule.def"
#undef RULE_KEY
	struct setting defaults[MEASURE_COUNT];
	struct setting minima[MEASURE_COUNT];
	struct setting maxima[MEASURE_COUNT];
};

struct profile {
	const char *name;
	struct setting cores;
	struct setting gpus;
	struct setting sizes[MEASURE_COUNT];
};

/* Gives the VO of jobs that have no verified VOMS proxy. */
struct vo {
	const char *name;
	struct setting users;
	struct setting groups;
	struct setting issuers;
};

struct site_files {
	VECTOR_OF(const struct source *);
};

/* Where a process that works for another hands over its log lines, so that the other writes them.
 */
struct log_relay {
	const char *actor; /* the other's account */
	void (*pass_on)(void *context, const char *line);
	void *context;
};

struct site {
#define SITE_KEY(section, name, ...) struct setting section##_##name;
#include "site/keys/all.def"
#undef SITE_KEY
	struct jdl_ad *glue;
	struct {
		VECTOR_OF(struct rule *);
	} rules;
	struct {
		VECTOR_OF(struct profile *);
	} profiles;
	struct {
		VECTOR_OF(struct vo *);
	} vos;
	struct site_files files; /* that it was read from */
	const char *mistake;     /* in its rules; jobs can then be followed, but none submitted */
	struct caller *caller;
	const struct log_relay *relay; /* seldom set */
};

/*
 * The defaults, then the files, then each SECTION.KEY=VALUE of `overrides`.
 * A site comes back even where d has mistakes, so that its rules can be checked in the same run.
 */
struct site *site_read(struct arena *a, const struct site_files *files,
    const struct strings *overrides, struct diags *d);

/* Sets one key of a fixed section from elsewhere than the site file. */
bool site_set(struct arena *a, struct site *site, const char *section, const char *key,
    struct span value, struct diags *d);

const struct profile *site_find_profile(const struct site *site, const char *name);
/* The VO that lists this issuer, or NULL. `issuer` may be NULL. */
const struct vo *site_find_issuer(const struct site *site, const char *issuer);
bool site_lists_issuers(const struct site *site);
bool site_enables(const struct site *site, const char *backend);
/* From the site file, else the environment, else the grid's usual place. */
const char *site_cert_dir(const struct site *site);
const char *site_voms_dir(const struct site *site);

static inline bool setting_is(const struct setting *setting, const char *choice)
{
	return string_equals(setting->text, choice);
}

/* "sge.pe = smp (site.conf:7)", for explanations. */
const char *setting_cite(struct arena *a, const char *name, const struct setting *setting);
