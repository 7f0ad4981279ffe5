/* Typed reading of a DIRAC record, and writing of the gLite record that stands for it. */
#pragma once

#include "jdl/tree.h"
#include "site/site.h"
#include "translators/job.h"

struct dirac_pass {
	struct arena *arena;
	struct diags *diags;
	const struct site *site;
	const struct jdl_ad *from;
	struct jdl_ad *to;
};

/* Each marks the attribute as used. An empty value is absent, and so is one with a mistake. */
struct label dirac_text(const struct dirac_pass *p, const char *name);
struct amount dirac_integer(const struct dirac_pass *p, const char *name, int64_t min, int64_t max);
/* Every comma separates, with or without braces and quotes. */
struct labels dirac_list(const struct dirac_pass *p, const char *name);

/* Each adds nothing for what is absent. */
void dirac_put_text(const struct dirac_pass *p, const char *name, struct label text);
void dirac_put_integer(const struct dirac_pass *p, const char *name, struct amount number);
void dirac_put_list(const struct dirac_pass *p, const char *name, const struct labels *items);
