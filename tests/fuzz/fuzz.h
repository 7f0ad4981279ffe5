/* What the fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/diag.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* After a declaration: the product's calls of `function` come here, so no real file is touched. */
#define STANDS_IN_FOR(function) __asm__("__wrap_" #function)

/* A promise that must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Unlike source_from_text, this keeps NUL bytes. */
static inline const struct source *fuzz_source(struct arena *a, const uint8_t *data, size_t size)
{
	struct source src = {
		.name = "input", .text = arena_strndup(a, (const char *)data, size), .length = size
	};
	return arena_copy(a, &src, sizeof src);
}

/* Every span must lie in its source, and be printable. */
static inline void fuzz_print(struct diags *d)
{
	FOR_EACH (diag, d)
		REQUIRE(!diag->at.src ||
		    (diag->at.begin <= diag->at.end && diag->at.end <= diag->at.src->length));
	FILE *nowhere = fopen("/dev/null", "we");
	REQUIRE(nowhere);
	diags_summary(d);
	diags_print(d, nowhere);
	fclose(nowhere);
}
