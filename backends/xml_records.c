#include "backends/xml_records.h"

#include <libxml/parser.h>
#include <string.h>

/* libxml2 passes each attribute as five pointers. */
enum { ATTRIBUTE_NAME = 0, ATTRIBUTE_VALUE = 3, ATTRIBUTE_END = 4, ATTRIBUTE_POINTERS = 5 };

struct xml_records {
	struct arena *arena;
	xmlParserCtxtPtr parser;
	const char *element;
	void (*take)(void *context, const struct xml_record *record);
	void *context;
	const char *root;

	struct arena *record_arena; /* NULL between records */
	struct xml_record record;
	int depth; /* inside the record */
	bool is_in_leaf;
	const char *leaf_name;
	struct text leaf_text; /* like the record's vector, it is used again and again */
};

static void start_element(void *user, const xmlChar *name, const xmlChar *prefix,
    const xmlChar *uri, int namespace_count, const xmlChar **namespaces, int attribute_count,
    int defaulted_count, const xmlChar **attributes)
{
	(void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
	struct xml_records *r = user;
	if (!r->root)
		r->root = arena_strdup(r->arena, (const char *)name);
	if (!r->record_arena) {
		if (strcmp((const char *)name, r->element) == 0) {
			r->record_arena = arena_new();
			r->record.count = 0;
		}
		return;
	}
	r->depth++;
	r->is_in_leaf = true;
	r->leaf_name = NULL;
	r->leaf_text.length = 0;
	for (; attribute_count > 0; attribute_count--, attributes += ATTRIBUTE_POINTERS)
		if (strcmp((const char *)attributes[ATTRIBUTE_NAME], "name") == 0)
			r->leaf_name = arena_strndup(r->record_arena,
			    (const char *)attributes[ATTRIBUTE_VALUE],
			    (size_t)(attributes[ATTRIBUTE_END] - attributes[ATTRIBUTE_VALUE]));
}

static void characters(void *user, const xmlChar *bytes, int length)
{
	struct xml_records *r = user;
	if (r->is_in_leaf)
		text_add_bytes(&r->leaf_text, bytes, (size_t)length);
}

static void end_element(void *user, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
	(void)prefix, (void)uri;
	struct xml_records *r = user;
	if (!r->record_arena)
		return;
	/* Element names stay in the parser's dictionary for as long as it lives. */
	if (r->is_in_leaf)
		VECTOR_PUSH(r->arena, &r->record,
		    (struct xml_field){ (const char *)name, r->leaf_name,
		        arena_strndup(
		            r->record_arena, text_string(&r->leaf_text), r->leaf_text.length) });
	r->is_in_leaf = false;
	if (r->depth > 0) {
		r->depth--;
		return;
	}
	r->take(r->context, &r->record);
	arena_free(r->record_arena);
	r->record_arena = NULL;
}

struct xml_records *xml_records_open(struct arena *a, const char *element,
    void (*take)(void *context, const struct xml_record *record), void *context)
{
	xmlSAXHandler handler = {
		.initialized = XML_SAX2_MAGIC,
		.startElementNs = start_element,
		.endElementNs = end_element,
		.characters = characters,
	};
	struct xml_records *r = ARENA_NEW(a, struct xml_records);
	*r = (struct xml_records){ .arena = a,
		.element = element,
		.take = take,
		.context = context,
		.leaf_text.arena = a };
	r->parser = xmlCreatePushParserCtxt(&handler, r, NULL, 0, NULL);
	if (!r->parser)
		out_of_memory();
	xmlCtxtUseOptions(r->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
	return r;
}

bool xml_records_feed(void *records, const char *bytes, size_t length)
{
	struct xml_records *r = records;
	xmlParseChunk(r->parser, bytes, (int)length, false);
	return true;
}

const char *xml_records_close(struct xml_records *records)
{
	xmlParseChunk(records->parser, NULL, 0, true);
	bool is_whole = records->parser->wellFormed;
	xmlFreeParserCtxt(records->parser);
	arena_free(records->record_arena);
	return is_whole ? records->root : NULL;
}

const char *xml_record_text(const struct xml_record *record, const char *element)
{
	FOR_EACH (field, record)
		if (*field->element == *element && strcmp(field->element, element) == 0)
			return field->text;
	return "";
}
