/* The accounting of Torque and OpenPBS: MM/DD/YYYY HH:MM:SS;TYPE;ID;KEY=VALUE ... */
#pragma once

#include "translators/cluster/usage.h"

bool pbs_line_is_one(const char *line, size_t length);
enum line_kind pbs_line_parse(char *line, struct usage *usage);
