/* The scanner. */
#pragma once

#include "jdl/grammar.h"

void jdl_scanner_start(struct parser *p);
/* The kind of the next token. */
int jdl_scan(JDLSTYPE *value, JDLLTYPE *at, void *scanner);
