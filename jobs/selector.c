#include "jobs/selector.h"

#include <strings.h>

#include "base/host_list.h"
#include "base/units.h"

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

bool subject_is_same(const char *wanted, const char *actual)
{
	return wanted && actual && strncasecmp(wanted, actual, strlen(wanted)) == 0 &&
	    is_proxy_suffix(actual + strlen(wanted));
}

bool queue_is_same(struct arena *a, const char *wanted, const char *actual)
{
	struct strings queues = strings_split(a, actual ? actual : "", ",");
	FOR_EACH (queue, &queues)
		if (string_equals(*queue, wanted) ||
		    (string_starts_with(*queue, wanted) && (*queue)[strlen(wanted)] == '@'))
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
	    (!s->subject || subject_is_same(s->subject, entry->subject)) &&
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
