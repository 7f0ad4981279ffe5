#include "backends/common/xml_records.h"

#include "backends/common/xml_module.h"

struct xml_records *xml_records_open(struct arena *a, const char *element,
    void (*take)(void *context, const struct xml_record *record), void *context)
{
	return MODULE(xml)->open(a, element, take, context);
}

bool xml_records_feed(void *records, const char *bytes, size_t length)
{
	return MODULE(xml)->feed(records, bytes, length);
}

const char *xml_records_close(struct xml_records *records)
{
	return MODULE(xml)->close(records);
}

const char *xml_record_text(const struct xml_record *record, const char *element)
{
	FOR_EACH (field, record)
		if (*field->element == *element && strcmp(field->element, element) == 0)
			return field->text;
	return "";
}
