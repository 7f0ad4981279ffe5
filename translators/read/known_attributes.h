/* The table behind inheritance, "did you mean", the report of unused attributes and the manual. */
#pragma once

enum attribute_use {
	ATTRIBUTE_APPLIED,
	ATTRIBUTE_INHERITED, /* applied, and passed from a collection to nodes that lack it */
	ATTRIBUTE_BROKER,    /* for brokers and other middleware; one quiet note covers them all */
	ATTRIBUTE_NOT_BUILT, /* asks for something that cebatch does not do; a warning */
};

struct known_attribute {
	const char *name;
	enum attribute_use use;
	const char *help;
};

/* Ends with a row that has no name. */
extern const struct known_attribute known_attributes[];
/* Without regard to case; NULL if there is none. */
const struct known_attribute *known_attribute_find(const char *name);
