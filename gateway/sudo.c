#include "gateway/sudo.h"

#include <string.h>

#include "base/child.h"
#include "base/files.h"
#include "gateway/answers.h"
#include "gateway/blahp.h"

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

const char *sudo_give_answers(struct arena *a, const struct site *site, const char *requests,
    const char *account, const struct strings *worker)
{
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
	        .input = arena_printf(a, "%s%s", requests, proxy),
	    });
	return result.exit_code == 0 ? result.out : answers_fail(a, site, requests, result.words);
}
