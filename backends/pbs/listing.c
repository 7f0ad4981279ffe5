/* The text of qstat -f. OpenPBS's JSON is no help: it mangles backslashes and numbers. */
#include <string.h>

#include "backends/pbs/pbs.h"

struct pbs_listing pbs_listing_parse(struct arena *a, const char *text)
{
	struct pbs_listing listing = { 0 };
	struct strings lines = strings_split(a, string_replace(a, text, "\n\t", ""), "\r\n");
	FOR_EACH (line, &lines) {
		if (string_starts_with(*line, "Job Id:"))
			VECTOR_PUSH(a, &listing,
			    (struct pbs_listed_job){
			        .id = string_trim(a, *line + strlen("Job Id:")) });
		else if (listing.count)
			strings_add(
			    a, &listing.items[listing.count - 1].lines, *line + strspn(*line, " "));
	}
	return listing;
}

const char *pbs_listed_value(const struct pbs_listed_job *job, const char *name)
{
	size_t length = strlen(name);
	FOR_EACH (line, &job->lines)
		if (strncmp(*line, name, length) == 0 && string_starts_with(*line + length, " = "))
			return *line + length + strlen(" = ");
	return "";
}
