#include "gateway/sudo.h"

#include <string.h>

#include "base/child.h"
#include "base/files.h"
#include "base/uri.h"
#include "gateway/answers.h"
#include "gateway/blahp.h"

#define BRIEFING_LINE "WORKER_BRIEFING "

enum { PROXY_MAX_BYTES = 256 * 1024, MAX_COMMANDS_OF_A_WORKER = 10 };

/* Only a file that holds a certificate is passed on: a request may name any of the gateway's. */
static const char *proxy_line(struct arena *a, const char *path)
{
	const char *contents = path ? file_read(a, path, PROXY_MAX_BYTES, NULL) : NULL;
	if (!contents || !strstr(contents, "-----BEGIN CERTIFICATE-----"))
		return "";
	const char *fields[] = { PROXY_LINE, contents };
	return blahp_join(a, &(struct strings){ fields, 2, 2 });
}

/* One line, so that the worker uses the daemon's site file, whatever is on disk by now. */
static const char *briefing_line(struct arena *a, const struct site *site)
{
	struct text line = { .arena = a };
	text_printf(&line, BRIEFING_LINE "%s", uri_encode(a, caller_user(site->caller), ""));
	FOR_EACH (file, &site->files)
		text_printf(&line, " %s:%s", uri_encode(a, (*file)->name, ""),
		    uri_encode(a, (*file)->text, ""));
	text_add_char(&line, '\n');
	return line.data;
}

/* The daemon never encodes a NUL. */
static const char *decoded(struct arena *a, const char *text)
{
	const char *plain = uri_decode(a, text);
	return plain ? plain : text;
}

const char *sudo_take_briefing(struct arena *a, const char *input, struct briefing *briefing)
{
	const char *end = strchr(input, '\n');
	if (!string_starts_with(input, BRIEFING_LINE) || !end)
		return input;
	input += strlen(BRIEFING_LINE);
	struct strings words =
	    strings_split(a, arena_strndup(a, input, (size_t)(end - input)), " ");
	briefing->daemon_account = words.count ? decoded(a, words.items[0]) : "-";
	for (size_t i = 1; i < words.count; i++) {
		char *text = arena_strdup(a, words.items[i]);
		const char *name = decoded(a, strsep(&text, ":"));
		VECTOR_PUSH(
		    a, &briefing->files, source_from_text(a, name, decoded(a, text ? text : "")));
	}
	return end + 1;
}

const char *sudo_give_answers(
    struct witness *witness, const char *requests, const struct strings *worker)
{
	struct arena *a = witness->arena;
	const struct site *site = witness->site;
	const char *account = witness->account;
	if (!answers_need_account(a, site, requests))
		return answers_give(a, site, requests);
	if (!string_is_made_of(account, LETTERS DIGITS "._@-") || *account == '-')
		return answers_fail(a, site, requests, "BLAH_SET_SUDO_ID did not name an account");
	struct strings argv = strings_split(a, site->gateway_sudo.text, BLANKS);
	for (const char *const *word = CHILD_ARGV("-H", "-u", account); *word; word++)
		strings_add(a, &argv, *word);
	FOR_EACH (word, worker)
		strings_add(a, &argv, *word);
	strings_add(a, &argv, NULL);
	const char *proxy = proxy_line(a, answers_proxy_path(a, site, requests));
	struct child_result result = child_run(a,
	    &(struct child){
	        .argv = argv.items,
	        .timeout_s = site->site_timeout_seconds.number * MAX_COMMANDS_OF_A_WORKER,
	        .input = arena_printf(a, "%s%s%s", briefing_line(a, site), requests, proxy),
	    });
	const char *results = witness_take_events(witness, result.out ? result.out : "");
	return result.exit_code == 0 ? results : answers_fail(a, site, requests, result.words);
}
