/* The module that uses libxml2. Callers use xml_records.h. */
#pragma once

#include "backends/common/xml_records.h"
#include "base/module.h"

struct xml_module {
	const char *version;
	__typeof__(xml_records_open) *open;
	__typeof__(xml_records_feed) *feed;
	__typeof__(xml_records_close) *close;
};

extern const struct xml_module xml_module MODULE_TABLE;
