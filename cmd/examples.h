/* The examples that end each command's help. */
#pragma once

struct example {
	const char *command;
	const char *arguments;
	const char *purpose;
};

/* Ends with a row that has no command. */
extern const struct example examples[];
