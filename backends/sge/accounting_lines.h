/* Grid Engine's accounting(5). */
#pragma once

#include "backends/common/accounting.h"

accounting_parser sge_parse_accounting;
accounting_finder sge_find_accounting;
