#include "gateway/accounting.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/host_list.h"
#include "base/units.h"
#include "gateway/lists.h"
#include "translators/read/proxy.h"

#define FQAN_FIELD "userFQAN"

enum { RECEIPT_NAME, RECEIPT_BATCH_ID, RECEIPT_USER_ID, RECEIPT_FIELD_COUNT };
enum { LOCK_WAIT_MS = 10000, LOCK_RETRY_MS = 10 };

struct owner {
	const char *subject;
	struct strings fqans;
};

const char *accounting_batch_id(struct arena *a, const struct record *record)
{
	bool lacks_server = record->place && string_is_made_of(record->native_id, DIGITS);
	return lacks_server ? arena_printf(a, "%s.%s", record->native_id, record->place)
	                    : record->native_id;
}

/* A marker decides, so that a repeat makes up for a first attempt that was cut short. */
const char *accounting_receipt(struct arena *a, const struct record *record)
{
	if (!record->is_shared)
		directory_make(a, record->job_dir, S_IRWXU);
	if (symlink("yes", path_join(a, record->job_dir, "accounted")) != 0 && errno == EEXIST)
		return "";
	/* APEL joins by sacct's id, which has no @CLUSTER. */
	const char *id = accounting_batch_id(a, record);
	return arena_printf(a, RECEIPT_LINE " %.*s %u\n", (int)strcspn(id, "@"), id, geteuid());
}

/* HTCondor spells the commas and ampersands within an item of its list as entities. */
static const char *without_entities(struct arena *a, const char *item)
{
	return string_replace(a, string_replace(a, item, "&comma;", ","), "&amp;", "&");
}

/* CREAM sends the log's own fields, quotes and all. HTCondor's form is "SUBJECT,FQAN,FQAN". */
struct strings accounting_split_fqans(struct arena *a, const char *text, const char *subject)
{
	bool has_fields = strstr(text, FQAN_FIELD "=");
	struct strings parts = list_split_at(a, text, has_fields ? "\"" : ",");
	struct strings fqans = { 0 };
	FOR_EACH (part, &parts) {
		if (has_fields && string_starts_with(*part, FQAN_FIELD "="))
			strings_add(a, &fqans, *part + strlen(FQAN_FIELD "="));
		else if (!has_fields && !string_equals(without_entities(a, *part), subject))
			strings_add(a, &fqans, without_entities(a, *part));
	}
	return fqans;
}

/* Only CREAM uses sudo, and it writes the ad itself. Elsewhere the job's owner may have. */
static struct owner find_owner(const struct attribute_reader *r, bool is_sudo_mode)
{
	struct arena *a = r->arena;
	const char *subject = attribute_text(r, "x509UserProxySubject").text;
	const char *fqans = attribute_text(r, "x509UserProxyFQAN").text;
	struct owner stated = { 0 };
	if (subject && (fqans || jdl_ad_find(r->scope->ad, "x509UserProxyFQAN")))
		stated = (struct owner){ subject,
			accounting_split_fqans(a, fqans ? fqans : "", subject) };
	const char *path = request_path(r, "x509UserProxy").text;
	if (!path || (stated.subject && is_sudo_mode))
		return stated;
	const struct identity *proxy = proxy_read(a, r->site, path, &(struct diags){ .arena = a });
	if (!proxy || (stated.subject && !proxy->fqans.count))
		return stated;
	return (struct owner){ proxy->subject, proxy->fqans };
}

static const char *ce_id(const struct attribute_reader *r)
{
	const char *given = attribute_text(r, "CeID").text;
	const char *queue = attribute_text(r, "Queue").text;
	if (given)
		return !queue || string_ends_with(given, queue)
		    ? given
		    : arena_printf(r->arena, "%s-%s", given, queue);
	return arena_printf(r->arena, "%s:2119/blah-%s-%s", own_host_name(r->arena),
	    attribute_text(r, "GridType").text, queue ? queue : "");
}

/* The format has no escapes, so what would end the field or the line is spelt as OpenSSL does. */
static void add_field(struct text *line, const char *name, const char *value)
{
	text_printf(line, "%s\"%s=", line->length ? " " : "", name);
	for (const char *c = value ? value : ""; *c;) {
		size_t length = utf8_character_length(c);
		if (!length || *c == '"' || (unsigned char)*c < ' ' || *c == '\x7f') {
			text_printf(line, "\\x%02X", (unsigned char)*c++);
		} else {
			text_add_bytes(line, c, length);
			c += length;
		}
	}
	text_add_char(line, '"');
}

/* BLAH's daemons take the same lock. One that is stuck must not keep the id from the gateway. */
static void wait_for_lock(int fd)
{
	struct flock whole_file = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
	int64_t deadline_ms = monotonic_ms() + LOCK_WAIT_MS;
	while (fcntl(fd, F_SETLK, &whole_file) != 0 && (errno == EAGAIN || errno == EACCES) &&
	    monotonic_ms() < deadline_ms)
		usleep(LOCK_RETRY_MS * 1000);
}

static bool append(const struct site *site, const char *path, const struct text *line)
{
	mode_t usual = umask((mode_t)strtol(site->gateway_accounting_umask.text, NULL, 8));
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE);
	umask(usual);
	if (fd < 0)
		return false;
	wait_for_lock(fd);
	bool is_written = file_write_all(fd, line->data, line->length);
	return close(fd) == 0 && is_written;
}

static const char *format_utc(struct arena *a, time_t moment, const char *format)
{
	char text[sizeof "YYYY-MM-DD hh:mm:ss"];
	struct tm utc;
	strftime(text, sizeof text, format, gmtime_r(&moment, &utc));
	return arena_strdup(a, text);
}

void accounting_add(const struct attribute_reader *r, const char *receipt, bool is_sudo_mode)
{
	struct arena *a = r->arena;
	struct strings facts = strings_split(a, receipt, " ");
	struct owner owner = find_owner(r, is_sudo_mode);
	if (facts.count != RECEIPT_FIELD_COUNT || !owner.subject)
		return;
	const char *grid_id = attribute_text(r, "edg_jobid").text;
	const char *client_id = attribute_text(r, "ClientJobId").text;
	if (!grid_id && is_sudo_mode)
		grid_id = attribute_text(r, "uniquejobid").text;

	time_t now = time(NULL);
	struct text line = { .arena = a };
	add_field(&line, "timestamp", format_utc(a, now, "%Y-%m-%d %H:%M:%S"));
	add_field(&line, "userDN", owner.subject);
	FOR_EACH (fqan, &owner.fqans)
		add_field(&line, FQAN_FIELD, *fqan);
	if (!owner.fqans.count)
		add_field(&line, FQAN_FIELD, "");
	add_field(&line, "ceID", ce_id(r));
	add_field(&line, "jobID", grid_id);
	add_field(&line, "lrmsID", facts.items[RECEIPT_BATCH_ID]);
	add_field(&line, "localUser", facts.items[RECEIPT_USER_ID]);
	if (client_id)
		add_field(&line, "clientID", client_id);
	text_add_char(&line, '\n');

	const char *path = arena_printf(
	    a, "%s-%s", r->site->gateway_accounting_log.text, format_utc(a, now, "%Y%m%d"));
	if (!append(r->site, path, &line))
		diag_warning(r->diags, NOWHERE, "not-accounted", "cannot write %s: %s; it lacks %s",
		    path, strerror(errno), string_trim(a, line.data));
}
