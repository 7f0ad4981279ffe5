#include "translators/read/proxy.h"

#include "translators/read/proxy_module.h"

const struct identity *proxy_read(
    struct arena *a, const struct site *site, const char *path, struct diags *d)
{
	return MODULE(proxy)->read(a, path, site_cert_dir(site), site_voms_dir(site), d);
}
