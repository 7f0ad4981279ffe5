/* Whether sudo lets CREAM's account run the worker as the pool accounts. */
#pragma once

#include "gateway/audit.h"

void audit_sudo(const struct gateway_audit *audit);
/* The account that CREAM is taken to run as. It may not exist. */
const char *audit_sudo_account(const struct gateway_audit *audit);
