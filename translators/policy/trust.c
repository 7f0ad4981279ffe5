#include "translators/policy/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "jdl/tree.h"

static bool names_any(struct arena *a, const struct jdl_node *node, const char *fields)
{
	if (node->text && string_is_one_of(node->text, fields))
		return true;
	struct jdl_nodes children = jdl_children(a, node);
	FOR_EACH (child, &children)
		if (names_any(a, *child, fields))
			return true;
	return false;
}

const struct rule *trust_first_rule(struct arena *a, const struct site *site)
{
	/* The VO of a proxy that is not verified gives way to that of the account or the token. */
	const char *fields = site->vos.count ? "vo_verified vo_trusted identity_source vo"
	                                     : "vo_verified vo_trusted identity_source";
	FOR_EACH (rule, &site->rules)
		if ((*rule)->when.expression && names_any(a, (*rule)->when.expression, fields))
			return *rule;
	return NULL;
}

static bool check_directory(const char *key, const struct setting *setting, const char *path,
    const struct rule *rule, struct diags *d)
{
	if (faccessat(AT_FDCWD, path_join(d->arena, path, "."), R_OK | X_OK, AT_EACCESS) == 0)
		return true;
	diag_error(d, setting->at, "no-trust", "cannot read %s, so no proxy can be verified: %s",
	    path, strerror(errno));
	if (rule)
		diag_hint(d,
		    "rule %s depends on that; set %s to a directory that every account can read",
		    rule->name, key);
	return false;
}

bool trust_check_directories(const struct site *site, const struct rule *rule, struct diags *d)
{
	bool has_certificates = !(rule || site->site_cert_dir.text) ||
	    check_directory("site.cert_dir", &site->site_cert_dir, site_cert_dir(site), rule, d);
	bool has_servers = !(rule || site->site_voms_dir.text) ||
	    check_directory("site.voms_dir", &site->site_voms_dir, site_voms_dir(site), rule, d);
	return has_certificates && has_servers;
}
