#include "gateway/arrival.h"

#include "base/child.h"
#include "gateway/ad.h"
#include "gateway/statements.h"
#include "jdl/print.h"

struct arrival arrival_of_ad(struct arena *a, const struct site *site, const struct jdl_ad *ad)
{
	struct attribute_reader r = request_reader(a, site, ad, &(struct diags){ .arena = a });
	/* The scripts' flags were never one text. */
	struct arrival arrival = { .text = ad->at.src ? ad->at.src->text : jdl_print_ad(a, ad),
		.gateway = "blah-scripts" };
	if (ad->at.src)
		arrival.gateway = jdl_ad_find(ad, "CeID") ? "cream" : "blahpd";
	if (ad_is_from_htcondor(ad))
		arrival.gateway = "htcondor";
	for (const char *const *name =
	         CHILD_ARGV("uniquejobid", "GlobalJobId", "edg_jobid", "ClientJobId");
	     *name && !arrival.gateway_id; name++)
		arrival.gateway_id = attribute_text(&r, *name).text;
	arrival.stated_fqans = statements_read_fqans(&r);
	return arrival;
}
