/* The module that uses libcurl. Callers use transfer.h. */
#pragma once

#include "backends/common/http/transfer.h"
#include "base/module.h"

struct http_module {
	const char *version;
	__typeof__(http_origin) *origin;
	__typeof__(transfer_start) *start;
	__typeof__(transfer_await) *await;
	__typeof__(transfer_read) *read;
	__typeof__(transfer_close) *close;
};

extern const struct http_module http_module MODULE_TABLE;
