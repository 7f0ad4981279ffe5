/* output --follow: a job's two streams, as they grow. */
#pragma once

#include "cmd/command.h"

enum outcome output_follow(const struct invocation *call);
