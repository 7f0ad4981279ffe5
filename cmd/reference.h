/* The reference tables in other forms than Markdown. Each prints a whole file. */
#pragma once

#include "cmd/command.h"
#include "site/keys.h"

/* The keys of a section need not stand together in the table. */
bool site_key_opens_section(const struct site_key *key);
/* " NAME" for sections such as [rule NAME], else "". */
const char *site_section_operand(const char *section);

/* In manual.c. */
void manual_print_program(const struct invocation *call);
void manual_print_site_file(const struct invocation *call);

/* In completion.c. */
void completion_print_bash(const struct invocation *call);
