/* What all forms of the reference need to list the site keys. */
#pragma once

#include "cmd/command.h"
#include "site/keys.h"

/* The keys of a section need not stand together in the table. */
bool site_key_opens_section(const struct site_key *key);
/* " NAME" for sections such as [rule NAME], else "". */
const char *site_section_operand(const char *section);
