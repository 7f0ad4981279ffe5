/* The options of the qsub of Torque and OpenPBS. */
#pragma once

#include "backends/common/directive_options.h"

/* Each attribute of a -W list becomes an option such as "-Wx". */
option_reader pbs_read_options;
