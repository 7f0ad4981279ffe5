/* The nearest layout that Torque's scheduler runs as it is meant. No I/O. */
#pragma once

#include "translators/plan.h"

const struct layout *torque_layout(struct arena *a, const struct plan *plan, struct diags *d);
