#include "cmd/codes.h"

const struct code_entry code_entries[] = {
#define TOPIC(title) { .topic = (title) },
#define CODE(name, what, cure) { .code = (name), .meaning = (what), .fix = (cure) },
#include "cmd/codes.def"
	{ 0 },
};
