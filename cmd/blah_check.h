/* check --gateway */
#pragma once

#include "cmd/command.h"

enum outcome blah_check(struct invocation *call);
