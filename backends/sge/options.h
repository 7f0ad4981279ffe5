/* The options of Grid Engine's qsub. */
#pragma once

#include "backends/common/directive_options.h"

/* Soft requests bind nothing, and are left out. */
option_reader sge_read_options;
