/* What a request says about its submitter. A job's owner can put any attribute into HTCondor's ad.
 */
#pragma once

#include "gateway/request.h"

/* Each is a claim, unless its attribute is among gateway.trusted_attributes. */
struct statements statements_read(const struct attribute_reader *r);
/* Those in x509UserProxyFQAN. It reports nothing. */
struct strings statements_read_fqans(const struct attribute_reader *r);

/* Whether statements_read looks at this attribute. */
bool is_statement_attribute(const char *name);
