#include "backends/common/xml_module.h"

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
	struct text input; /* between feeds, a character that is not whole yet */

	struct arena *record_arena; /* NULL between records */
	struct xml_record record;
	int depth; /* inside the record */
	bool is_in_leaf;
	const char *leaf_name;
	struct text leaf_text; /* like the record's vector, it is used again and again */
};

static const char *attribute_value(
    struct arena *a, int count, const xmlChar **attributes, const char *name)
{
	for (; count > 0; count--, attributes += ATTRIBUTE_POINTERS)
		if (strcmp((const char *)attributes[ATTRIBUTE_NAME], name) == 0)
			return arena_strndup(a, (const char *)attributes[ATTRIBUTE_VALUE],
			    (size_t)(attributes[ATTRIBUTE_END] - attributes[ATTRIBUTE_VALUE]));
	return NULL;
}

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
			r->record.state =
			    attribute_value(r->record_arena, attribute_count, attributes, "state");
		}
		return;
	}
	r->depth++;
	r->is_in_leaf = true;
	r->leaf_name = attribute_value(r->record_arena, attribute_count, attributes, "name");
	r->leaf_text.length = 0;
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

static struct xml_records *open_records(struct arena *a, const char *element,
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
		.input.arena = a,
		.leaf_text.arena = a };
	r->parser = xmlCreatePushParserCtxt(&handler, r, NULL, 0, NULL);
	if (!r->parser)
		out_of_memory();
	xmlCtxtUseOptions(r->parser, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
	return r;
}

/*
 * Grid Engine copies a job's environment into its XML byte for byte, and one escape character or
 * Latin-1 letter would end the document. What XML forbids becomes '?'. Returns how many bytes are
 * ready: the others may begin a character that the next piece ends.
 */
static size_t mend_characters(struct text *input)
{
	enum { CHARACTER_MAX_BYTES = 4 };
	for (size_t at = 0; at < input->length; at++) {
		char *bytes = input->data + at;
		unsigned char first = (unsigned char)*bytes;
		if ((first >= ' ' && first < 0x80) || first == '\n' || first == '\t' ||
		    first == '\r')
			continue;
		size_t length = first < ' ' ? 0 : utf8_character_length(bytes);
		if (!length && first >= 0x80 && input->length - at < CHARACTER_MAX_BYTES)
			return at;
		if (!length || string_starts_with(bytes, "\xef\xbf\xbe") ||
		    string_starts_with(bytes, "\xef\xbf\xbf"))
			*bytes = '?';
		else
			at += length - 1;
	}
	return input->length;
}

static bool feed_records(void *records, const char *bytes, size_t length)
{
	struct xml_records *r = records;
	text_add_bytes(&r->input, bytes, length);
	size_t ready_bytes = mend_characters(&r->input);
	xmlParseChunk(r->parser, r->input.data, (int)ready_bytes, false);
	r->input.length -= ready_bytes;
	memmove(r->input.data, r->input.data + ready_bytes, r->input.length);
	return true;
}

static const char *close_records(struct xml_records *records)
{
	xmlParseChunk(records->parser, records->input.data, (int)records->input.length, true);
	bool is_whole = records->parser->wellFormed;
	xmlFreeParserCtxt(records->parser);
	arena_free(records->record_arena);
	return is_whole ? records->root : NULL;
}

const struct xml_module xml_module = {
	.version = CEBATCH_VERSION,
	.open = open_records,
	.feed = feed_records,
	.close = close_records,
};
