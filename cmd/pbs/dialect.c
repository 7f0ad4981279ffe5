#include "cmd/pbs/dialect.h"

#include "backends/pbs/advice.h"

void site_adopt_dialect(struct site *site, const struct snapshot *snapshot)
{
	if (snapshot->dialect && !site->pbs_dialect.at.src)
		site->pbs_dialect.text = snapshot->dialect;
}

bool site_has_dialect_of(const struct site *site, const struct snapshot *snapshot, struct diags *d)
{
	return !snapshot->dialect || pbs_dialect_matches(site, snapshot, d);
}
