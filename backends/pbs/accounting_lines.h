/* The accounting of Torque and OpenPBS: MM/DD/YYYY HH:MM:SS;TYPE;ID;KEY=VALUE ... */
#pragma once

#include "backends/common/accounting.h"

accounting_parser pbs_parse_accounting;
