#include "site/site.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/name_set.h"
#include "base/spelling.h"
#include "jdl/tree.h"
#include "site/glue.h"
#include "site/glue_section.h"
#include "site/ini_lines.h"
#include "site/keys.h"

struct loader {
	struct arena *arena;
	struct diags *diags;
	struct site *site;
	struct name_set named_sections; /* "rule gpu" to its struct rule, profile or vo */
	struct name_set headers;        /* "rule gpu" to the span of its header */
	struct span refused_header;
	bool is_overriding;
};

static void *add_named_section(struct loader *l, const char *kind, const char *name)
{
	if (strcasecmp(kind, "vo") == 0) {
		struct vo *vo = ARENA_NEW(l->arena, struct vo);
		vo->name = name;
		VECTOR_PUSH(l->arena, &l->site->vos, vo);
		return vo;
	}
	if (strcasecmp(kind, "rule") == 0) {
		struct rule *rule = ARENA_NEW(l->arena, struct rule);
		rule->name = name;
		VECTOR_PUSH(l->arena, &l->site->rules, rule);
		return rule;
	}
	struct profile *profile = ARENA_NEW(l->arena, struct profile);
	profile->name = name;
	VECTOR_PUSH(l->arena, &l->site->profiles, profile);
	return profile;
}

/* --set may add a rule, and one without a condition applies to every job. */
static void warn_of_misspelt_rule(const struct loader *l, const char *name, struct span at)
{
	struct spelling spelling = { .written = name };
	FOR_EACH (rule, &l->site->rules)
		spelling_offer(&spelling, (*rule)->name);
	if (spelling.best && strlen(name) > 2) {
		diag_warning(l->diags, at, "unknown-section", "this adds a new rule, %s", name);
		diag_hint(l->diags, "did you mean %s?", spelling.best);
	}
}

/* The site, rule, profile or VO that a header such as [rule gpu] stands for. */
static void *find_owner(struct loader *l, const struct strings *header, struct span at)
{
	const char *kind = header->items[0];
	bool is_rule = strcasecmp(kind, "rule") == 0;
	bool is_named = site_section_is_named(kind);
	if (!site_section_check(kind, at, l->diags))
		return NULL;
	if (header->count != 1 + (size_t)is_named) {
		diag_error(l->diags, at, "unknown-section", "this header must be [%s%s]", kind,
		    is_named ? " NAME" : "");
		return NULL;
	}
	if (!is_named)
		return l->site;

	const char *title = strings_join(l->arena, header, " ");
	const struct span *first = name_set_get(&l->headers, title);
	if (!first) {
		if (is_rule && l->is_overriding)
			warn_of_misspelt_rule(l, header->items[1], at);
		name_set_put(&l->headers, title, arena_copy(l->arena, &at, sizeof at));
		name_set_put(
		    &l->named_sections, title, add_named_section(l, kind, header->items[1]));
	} else if (first->src == at.src && first->begin != at.begin) {
		diag_error(l->diags, at, "repeated-section", "[%s] is already at %s", title,
		    span_place(l->arena, *first));
		diag_hint(l->diags, "give each one a name of its own");
		return NULL;
	}
	return name_set_get(&l->named_sections, title);
}

static void apply_entry(struct loader *l, const struct ini_entry *entry)
{
	struct strings header = strings_split(l->arena, entry->section, " \t\"");
	if (!header.count) {
		diag_error(l->diags, entry->key_at, "unknown-section", "%s stands in no section",
		    entry->key);
		diag_hint(l->diags, "put a header such as [site] above it");
		return;
	}
	if (strcasecmp(header.items[0], "glue") == 0) {
		site_glue_set(l->arena, l->site->glue, entry, l->diags);
		return;
	}
	if (l->refused_header.src == entry->section_at.src &&
	    l->refused_header.begin == entry->section_at.begin)
		return;

	void *owner = find_owner(l, &header, entry->section_at);
	if (!owner) {
		l->refused_header = entry->section_at;
		return;
	}
	const struct site_key *key =
	    site_key_find(header.items[0], entry->key, entry->key_at, l->diags);
	if (key)
		site_key_assign(l->arena, key, owner, entry->value, l->diags);
}

/* SECTION.KEY=VALUE, where a section with a name is written rule.NAME. */
static void apply_override(struct loader *l, const char *text)
{
	const struct source *src = source_from_text(l->arena, "--set", text);
	uint32_t equals = (uint32_t)strcspn(text, "=");
	const char *dot =
	    strncasecmp(text, "glue.", 5) == 0 ? text + 4 : memrchr(text, '.', equals);
	if (!dot || !text[equals]) {
		diag_error(l->diags, span_of_source(src), "syntax", "expected SECTION.KEY=VALUE");
		diag_hint(l->diags, "for example sge.pe=smp, or rule.gpu.queue=GPU");
		return;
	}
	uint32_t key_begin = (uint32_t)(dot - text) + 1;
	uint32_t value_begin = equals + 1 + (uint32_t)strspn(text + equals + 1, " ");
	char *section = arena_strndup(l->arena, text, key_begin - 1);
	if (section[strcspn(section, ". ")])
		section[strcspn(section, ". ")] = ' ';
	apply_entry(l,
	    &(struct ini_entry){
	        .section = section,
	        .section_at = { src, 0, key_begin - 1 },
	        .key = string_trim(l->arena, arena_strndup(l->arena, dot + 1, equals - key_begin)),
	        .key_at = { src, key_begin, equals },
	        .value = { src, value_begin, (uint32_t)src->length },
	    });
}

/* A term about host size can be answered without a [glue] section. */
static void publish_host_size(struct arena *a, struct site *site)
{
	const struct setting *size = &site->site_cores_per_host;
	if (size->text && !jdl_ad_find(site->glue, GLUE_HOST_SIZE))
		jdl_ad_add(site->glue, size->at, GLUE_HOST_SIZE,
		    jdl_integer_new(a, size->number, size->at));
}

/* An issuer speaks for one VO. */
static void check_issuers(const struct site *site, struct diags *d)
{
	FOR_EACH (vo, &site->vos) {
		FOR_EACH (issuer, &(*vo)->issuers.words) {
			const struct vo *first = site_find_issuer(site, *issuer);
			if (first != *vo)
				diag_error(d, (*vo)->issuers.at, "bad-setting",
				    "%s is already an issuer of [vo %s]", *issuer, first->name);
		}
	}
}

static void check_token_hosts(const struct site *site, struct diags *d)
{
	FOR_EACH (host, &site->site_token_hosts.words)
		if (strpbrk(*host, "/*,"))
			diag_error(d, site->site_token_hosts.at, "bad-setting",
			    "token_hosts takes HOST or HOST:PORT, separated by blanks, and not %s",
			    *host);
}

struct site *site_read(struct arena *a, const struct site_files *files,
    const struct strings *overrides, struct diags *d)
{
	struct loader l = {
		.arena = a,
		.diags = d,
		.site = ARENA_NEW(a, struct site),
		.named_sections = { .arena = a, .ignores_case = true },
		.headers = { .arena = a, .ignores_case = true },
	};
	site_keys_set_defaults(a, l.site);
	l.site->glue = jdl_ad_new(a);
	l.site->caller = caller_new(a);

	l.site->files = *files;
	FOR_EACH (file, files) {
		struct ini_entries entries = ini_entries_read(a, *file, d);
		FOR_EACH (entry, &entries)
			apply_entry(&l, entry);
	}
	l.is_overriding = true;
	FOR_EACH (override, overrides)
		apply_override(&l, *override);
	publish_host_size(a, l.site);
	check_issuers(l.site, d);
	check_token_hosts(l.site, d);
	return l.site;
}

bool site_set(struct arena *a, struct site *site, const char *section, const char *key,
    struct span value, struct diags *d)
{
	const struct site_key *row = site_key_find(section, key, value, d);
	return row && site_key_assign(a, row, site, value, d);
}

const struct profile *site_find_profile(const struct site *site, const char *name)
{
	FOR_EACH (profile, &site->profiles)
		if (strcasecmp((*profile)->name, name) == 0)
			return *profile;
	return NULL;
}

const struct vo *site_find_issuer(const struct site *site, const char *issuer)
{
	FOR_EACH (vo, &site->vos)
		if (issuer && strings_contain(&(*vo)->issuers.words, issuer))
			return *vo;
	return NULL;
}

bool site_lists_issuers(const struct site *site)
{
	FOR_EACH (vo, &site->vos)
		if ((*vo)->issuers.words.count)
			return true;
	return false;
}

bool site_enables(const struct site *site, const char *backend)
{
	return setting_is(&site->site_backend, backend) ||
	    strings_contain(&site->site_backends.words, backend);
}

const char *setting_cite(struct arena *a, const char *name, const struct setting *setting)
{
	if (!setting->text)
		return arena_printf(a, "%s is not set", name);
	return arena_printf(a, "%s = %s (%s)", name, setting->text,
	    setting->at.src ? span_place(a, setting->at) : "the default");
}

static const char *trust_directory(
    const struct setting *setting, const char *variable, const char *fallback)
{
	const char *from_environment = getenv(variable);
	if (setting->text)
		return setting->text;
	return from_environment && *from_environment ? from_environment : fallback;
}

const char *site_cert_dir(const struct site *site)
{
	return trust_directory(
	    &site->site_cert_dir, "X509_CERT_DIR", "/etc/grid-security/certificates");
}

const char *site_voms_dir(const struct site *site)
{
	return trust_directory(&site->site_voms_dir, "X509_VOMS_DIR", "/etc/grid-security/vomsdir");
}
