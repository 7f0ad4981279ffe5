/* What `sacct --parsable2` prints, and the log of jobcomp/filetxt. */
#pragma once

#include "backends/common/accounting.h"

accounting_parser slurm_parse_accounting;
accounting_finder slurm_find_accounting;
