#include "base/json_scan.h"

#include <jansson.h>
#include <stdlib.h>

enum { MAX_DEPTH = 16 };

struct scanner {
	struct arena *arena;
	char *at; /* in a copy, which the texts are cut from */
};

static char next_sign(struct scanner *s)
{
	while (*s->at == ' ' || *s->at == '\n' || *s->at == '\r' || *s->at == '\t')
		s->at++;
	return *s->at;
}

static bool take(struct scanner *s, char sign)
{
	bool is_next = next_sign(s) == sign;
	s->at += is_next;
	return is_next;
}

static bool take_word(struct scanner *s, const char *word)
{
	bool is_next = string_starts_with(s->at, word);
	s->at += is_next ? strlen(word) : 0;
	return is_next;
}

static const char *scan_text(struct scanner *s)
{
	if (next_sign(s) != '"')
		return NULL;
	char *end = s->at + 1 + strcspn(s->at + 1, "\"\\\n");
	if (*end == '"') {
		const char *text = s->at + 1;
		*end = '\0';
		s->at = end + 1;
		return text;
	}
	json_error_t progress;
	json_t *string = json_loads(s->at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &progress);
	const char *text = string ? arena_strdup(s->arena, json_string_value(string)) : NULL;
	s->at += string ? progress.position : 0;
	json_decref(string);
	return text;
}

static struct scanned *scan_value(struct scanner *s, int depth);

static bool scan_members(struct scanner *s, struct scanned *list, char closing, int depth)
{
	struct scanned **place = &list->first;
	list->kind = SCANNED_LIST;
	if (take(s, closing))
		return true;
	do {
		const char *name = closing == '}' ? scan_text(s) : "";
		if (!name || (closing == '}' && !take(s, ':')) ||
		    !(*place = scan_value(s, depth + 1)))
			return false;
		(*place)->name = name;
		place = &(*place)->next;
	} while (take(s, ','));
	return take(s, closing);
}

static struct scanned *scan_value(struct scanner *s, int depth)
{
	struct scanned *value = ARENA_NEW(s->arena, struct scanned);
	char sign = next_sign(s);
	const char *start = s->at;
	if (sign == '{' || sign == '[') {
		s->at++;
		return depth < MAX_DEPTH && scan_members(s, value, sign == '{' ? '}' : ']', depth)
		    ? value
		    : NULL;
	}
	if (sign == '"') {
		*value = (struct scanned){ SCANNED_TEXT, .text = scan_text(s) };
		return value->text ? value : NULL;
	}
	if (sign == '-' || (sign >= '0' && sign <= '9'))
		*value = (struct scanned){ SCANNED_NUMBER, .number = strtoll(start, &s->at, 10) };
	else if (take_word(s, "true") || take_word(s, "false"))
		*value = (struct scanned){ SCANNED_FLAG, .number = sign == 't' };
	else
		take_word(s, "null");
	return s->at > start ? value : NULL;
}

const struct scanned *json_scan(struct arena *a, const char *json)
{
	struct scanner s = { a, arena_strdup(a, json) };
	const struct scanned *value = scan_value(&s, 0);
	return next_sign(&s) ? NULL : value;
}

const struct scanned *scanned_member(const struct scanned *object, const char *name)
{
	static const struct scanned absent;
	for (const struct scanned *member = object ? object->first : NULL; member;
	     member = member->next)
		if (string_equals(member->name, name))
			return member;
	return &absent;
}
