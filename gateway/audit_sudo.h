/* Whether sudo lets CREAM's account run the worker as the pool accounts. */
#pragma once

#include "gateway/audit.h"

void audit_sudo(const struct gateway_audit *audit);
