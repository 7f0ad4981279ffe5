#include "backends/common/http/transfer.h"

#include "backends/common/http/http_module.h"

static struct module module = { "http", &http_module };

static const struct http_module *http(void)
{
	return module_table(&module);
}

bool transfer_load(struct diags *d)
{
	return module_load(&module, d);
}

const char *http_origin(struct arena *a, const char *url)
{
	return http()->origin(a, url);
}

struct transfer *transfer_start(const struct http_service *service, const char *origin,
    const struct http_request *request, bool is_stream)
{
	return http()->start(service, origin, request, is_stream);
}

struct http_reply transfer_await(struct arena *a, struct transfer *t)
{
	return http()->await(a, t);
}

bool transfer_read(struct transfer *t, int64_t wait_ms, const char **bytes, size_t *length)
{
	return http()->read(t, wait_ms, bytes, length);
}

void transfer_close(struct transfer *t)
{
	if (t)
		http()->close(t);
}
