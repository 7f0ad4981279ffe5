#include "cmd/examples.h"

const struct example examples[] = {
#define EXAMPLE(command, arguments, purpose) { #command, (arguments), (purpose) },
#include "cmd/examples.def"
	{ 0 },
};
