/* Reads one record a line, and prints the kind and value of its attribute Result. */
#include <inttypes.h>
#include <stdlib.h>

#include "jdl/eval.h"
#include "jdl/parse.h"

static void print_value(struct jdl_value value)
{
	if (value.kind == JDL_BOOLEAN)
		printf("boolean %" PRId64 "\n", value.integer);
	else if (value.kind == JDL_INTEGER)
		printf("integer %" PRId64 "\n", value.integer);
	else if (value.kind == JDL_REAL)
		printf("real %.17g\n", value.real);
	else if (value.kind == JDL_STRING)
		printf("string %s\n", value.text);
	else if (value.kind == JDL_ERROR)
		printf("error %s\n", value.text);
	else if (value.kind == JDL_UNDEFINED)
		puts("undefined ");
	else
		puts(value.kind == JDL_LIST ? "list " : "record ");
}

int main(void)
{
	char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, stdin) > 0) {
		struct arena *a = arena_new();
		struct diags d = { .arena = a };
		const struct jdl_ad *ad = jdl_parse(a, source_from_text(a, "line", line), &d);
		const struct jdl_attribute *result = jdl_ad_find(ad, "Result");
		if (result)
			print_value(jdl_evaluate(&(struct jdl_evaluator){ .arena = a },
			    (struct jdl_bound){ result->value, &(struct jdl_scope){ .ad = ad } }));
		else
			puts("syntax ");
		fflush(stdout);
		arena_free(a);
	}
	free(line);
	return 0;
}
