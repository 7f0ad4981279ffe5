/* What each diagnostic code means, and what to do about it. */
#pragma once

/* A row is a code, or else the topic of the codes that follow. */
struct code_entry {
	const char *topic;
	const char *code;
	const char *meaning;
	const char *fix;
};

/* Ends with a row that has neither. */
extern const struct code_entry code_entries[];
