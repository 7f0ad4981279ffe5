/* What info shows of a live Mesos or Marathon. */
#pragma once

#include "cmd/command.h"

bool info_is_of_mesos(const struct invocation *call);
enum outcome info_of_mesos(const struct invocation *call);
