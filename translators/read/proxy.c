#include "translators/read/proxy.h"

#include "translators/read/proxy_module.h"

static struct module module = { "proxy", &proxy_module };

bool proxy_load(struct diags *d)
{
	return module_load(&module, d);
}

const struct identity *proxy_read(
    struct arena *a, const struct site *site, const char *path, struct diags *d)
{
	const struct proxy_module *proxy = module_table(&module);
	return proxy->read(a, path, site_cert_dir(site), site_voms_dir(site), d);
}
