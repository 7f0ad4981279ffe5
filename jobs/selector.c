#include "jobs/selector.h"

#include <ctype.h>
#include <strings.h>

#include "base/host_list.h"
#include "base/units.h"
#include "base/uri.h"

/* OpenSSL spells a byte \xC3 in one form and \C3 in the other, and the log spells it %C3. */
static const char *without_escapes(struct arena *a, const char *text)
{
	struct text plain = { .arena = a };
	for (; *text; text++) {
		const char *digits = text + 1 + (*text == '\\' && text[1] == 'x');
		bool is_byte = *text == '\\' && isxdigit((unsigned char)digits[0]) &&
		    isxdigit((unsigned char)digits[1]);
		if (is_byte) {
			text_add_char(&plain, '%');
			text = digits - 1;
		} else {
			text += *text == '\\' && text[1];
			text_add_char(&plain, *text);
		}
	}
	const char *decoded = uri_decode(a, text_string(&plain));
	return decoded ? decoded : text_string(&plain);
}

static struct strings parts_between_commas(struct arena *a, const char *subject)
{
	struct strings parts = { 0 };
	while (*subject) {
		struct text part = { .arena = a };
		for (bool is_quoted = false; *subject && (is_quoted || *subject != ',');
		     subject++) {
			if (*subject == '"') {
				is_quoted = !is_quoted;
				continue;
			}
			if (*subject == '\\' && subject[1])
				text_add_char(&part, *subject++);
			text_add_char(&part, *subject);
		}
		subject += *subject == ',';
		strings_add(
		    a, &parts, string_replace(a, string_trim(a, text_string(&part)), " = ", "="));
	}
	return parts;
}

/* RFC 2253 starts with the person, while openssl x509 -subject starts with the authority. */
static const char *with_slashes(struct arena *a, const char *subject)
{
	struct strings parts = parts_between_commas(a, subject);
	struct text joined = { .arena = a };
	bool is_reversed = !string_is_one_of(
	    arena_strndup(a, subject, strcspn(subject, " =")), "DC dc C c O o OU ou");
	for (size_t i = 0; i < parts.count; i++)
		text_printf(&joined, "/%s", parts.items[is_reversed ? parts.count - 1 - i : i]);
	return text_string(&joined);
}

const char *subject_in_usual_form(struct arena *a, const char *subject)
{
	static const char *const synonyms[][2] = { { "/Email=", "/emailAddress=" },
		{ "/EMAIL=", "/emailAddress=" }, { "/E=", "/emailAddress=" },
		{ "/USERID=", "/UID=" } };
	subject = string_trim(a, subject);
	if (*subject != '/' && strchr(subject, '='))
		subject = with_slashes(a, subject);
	for (size_t i = 0; i < COUNT_OF(synonyms); i++)
		subject = string_replace(a, subject, synonyms[i][0], synonyms[i][1]);
	return without_escapes(a, subject);
}

/* Each proxy adds a CN to the subject of its signer. */
static bool is_proxy_suffix(const char *suffix)
{
	while (*suffix) {
		if (strncasecmp(suffix, "/CN=", strlen("/CN=")) != 0)
			return false;
		const char *name = suffix + strlen("/CN=");
		size_t length = strcspn(name, "/");
		if (!length ||
		    (strspn(name, DIGITS) != length && strncmp(name, "proxy", length) != 0 &&
		        strncmp(name, "limited proxy", length) != 0))
			return false;
		suffix = name + length;
	}
	return true;
}

bool subject_seems_of_proxy(const char *subject)
{
	const char *last = strrchr(subject, '/');
	return last && is_proxy_suffix(last);
}

bool subject_is_same(struct arena *a, const char *wanted, const char *actual)
{
	if (!wanted || !actual)
		return false;
	wanted = subject_in_usual_form(a, wanted);
	actual = subject_in_usual_form(a, actual);
	return strncasecmp(wanted, actual, strlen(wanted)) == 0 &&
	    is_proxy_suffix(actual + strlen(wanted));
}

bool queue_is_same(struct arena *a, const char *wanted, const char *actual)
{
	struct strings names = strings_split(a, wanted, ", ");
	struct strings queues = strings_split(a, actual ? actual : "", ",");
	FOR_EACH (queue, &queues)
		if (strings_contain(&names, *queue) ||
		    strings_contain(&names, arena_strndup(a, *queue, strcspn(*queue, "@"))))
			return true;
	return false;
}

const char *id_number(const char *id, size_t *length)
{
	const char *slash = strrchr(id, '/');
	const char *number = slash ? slash + 1 : id;
	*length = strcspn(number, ".@");
	return number;
}

bool entry_has_name(const struct entry *entry, const char *name)
{
	size_t length = 0;
	const char *number = entry->id ? id_number(entry->id, &length) : NULL;
	return string_equals(name, entry->id) || string_equals(name, entry->key) ||
	    string_equals(name, entry->gateway_id) || string_equals(name, number) ||
	    (number && strlen(name) == length && strncmp(name, number, length) == 0);
}

static bool has_any_name(const struct entry *entry, const struct strings *names)
{
	FOR_EACH (name, names)
		if (entry_has_name(entry, *name))
			return true;
	return !names->count;
}

/* Schedulers and nodes disagree on whether a name has its domain. */
static bool was_on_host(struct arena *a, const struct entry *entry, const char *wanted)
{
	FOR_EACH (host, &entry->hosts)
		if (strchr(wanted, '.') && strchr(*host, '.')
		        ? strcasecmp(wanted, *host) == 0
		        : string_equals(host_short_name(a, wanted), host_short_name(a, *host)))
			return true;
	return false;
}

bool selector_matches_person(struct arena *a, const struct selector *s, const struct entry *entry)
{
	return (!s->user || string_equals(s->user, entry->user) ||
	           string_equals(s->user, format_integer(a, entry->uid))) &&
	    (!s->vo || (entry->vo && strcasecmp(s->vo, entry->vo) == 0)) &&
	    (!s->subject || subject_is_same(a, s->subject, entry->subject)) &&
	    (!s->token_subject || string_equals(s->token_subject, entry->token_subject));
}

bool selector_matches(struct arena *a, const struct selector *s, const struct entry *entry)
{
	return has_any_name(entry, &s->names) && selector_matches_person(a, s, entry) &&
	    (!s->queue || queue_is_same(a, s->queue, entry->queue)) &&
	    (!s->host || was_on_host(a, entry, s->host)) &&
	    (!s->states || s->states & 1U << entry_state(entry)) &&
	    (entry->ended_epoch == NOT_KNOWN || entry->ended_epoch >= s->since_epoch_s) &&
	    (!s->until_epoch_s || entry_began_epoch_s(entry) < s->until_epoch_s);
}
