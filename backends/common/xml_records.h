/*
 * Streams a scheduler's XML as flat records: the leaf elements below each element of one name.
 * Memory stays that of one record. No entity is expanded and nothing is fetched.
 * Bytes that XML forbids are read as question marks.
 */
#pragma once

#include "base/text.h"

struct xml_field {
	const char *element;
	const char *name; /* its name="..." attribute, or NULL */
	const char *text;
};

/* Lives only during the callback. */
struct xml_record {
	VECTOR_OF(struct xml_field);
	const char *state; /* its own state="..." attribute, or NULL */
};

struct xml_records;

struct xml_records *xml_records_open(struct arena *a, const char *element,
    void (*take)(void *context, const struct xml_record *record), void *context);
/* Fits child.consume. */
bool xml_records_feed(void *records, const char *bytes, size_t length);
/* Returns the name of the root element, or NULL if the document was broken or cut short. */
const char *xml_records_close(struct xml_records *records);

/* The text of the first such element, or "". */
const char *xml_record_text(const struct xml_record *record, const char *element);
