/* cancel, hold and release. */
#pragma once

#include "cmd/selection.h"

enum outcome control_selected(
    const struct invocation *call, const struct selection *selection, enum action action);
