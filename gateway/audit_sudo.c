#include "gateway/audit_sudo.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/child.h"

#define CREAM_ACCOUNT "tomcat"

/* The first and the last of each rule stand for a pool, which may have thousands. */
enum { MAX_TRIED_ACCOUNTS = 20 };

/* Root asks as the gateway's account, so that the answer is the one that the daemon would get. */
static struct child_result run_sudo(const struct gateway_audit *audit, const char *account,
    const char *const *options, const struct strings *command)
{
	struct arena *a = audit->arena;
	struct strings sudo = strings_split(a, audit->site->gateway_sudo.text, BLANKS);
	struct strings argv = { 0 };
	if (!string_equals(account, caller_user(caller_new(a))))
		for (const char *const *word = CHILD_ARGV(sudo.items[0], "-n", "-u", account);
		     *word; word++)
			strings_add(a, &argv, *word);
	if (!command->count)
		sudo.count = 1; /* a listing takes no -H, which CREAM's installer adds */
	FOR_EACH (word, &sudo)
		strings_add(a, &argv, *word);
	for (; *options; options++)
		strings_add(a, &argv, *options);
	FOR_EACH (word, command)
		strings_add(a, &argv, *word);
	strings_add(a, &argv, NULL);
	return child_run(a,
	    &(struct child){ .argv = argv.items,
	        .timeout_s = audit->site->site_timeout_seconds.number,
	        .input = "" });
}

static const char *member_of(struct arena *a, const char *group_name)
{
	const struct group *group = getgrnam(group_name);
	if (!group || group->gr_mem[0])
		return group ? arena_strdup(a, group->gr_mem[0]) : NULL;
	gid_t id = group->gr_gid;
	const struct passwd *account;
	setpwent();
	while ((account = getpwent()) && account->pw_gid != id)
		continue;
	const char *name = account ? arena_strdup(a, account->pw_name) : NULL;
	endpwent();
	return name;
}

static void add_account(struct arena *a, const char *written, struct strings *accounts)
{
	const char *name = *written == '%' ? member_of(a, written + 1) : written;
	if (name && getpwnam(name) && !strings_contain(accounts, name) &&
	    accounts->count < MAX_TRIED_ACCOUNTS)
		strings_add(a, accounts, name);
}

/* From the lines of sudo -l, such as "(pool1, pool2) NOPASSWD: /usr/libexec/sge_submit.sh". */
static struct strings pool_accounts(struct arena *a, const char *listing)
{
	struct strings accounts = { 0 };
	struct strings lines = strings_split(a, listing, "\n");
	FOR_EACH (line, &lines) {
		const char *rule = string_trim(a, *line);
		if (*rule != '(' || !(strstr(rule, "_submit.sh") || strstr(rule, "blahpd")))
			continue;
		struct strings names =
		    strings_split(a, arena_strndup(a, rule + 1, strcspn(rule + 1, ":)")), ", ");
		if (!names.count)
			continue;
		add_account(a, names.items[0], &accounts);
		add_account(a, names.items[names.count - 1], &accounts);
	}
	return accounts;
}

static void hint_at_rule(const struct gateway_audit *audit, const char *account)
{
	diag_hint(audit->findings,
	    "sudoers needs the line: %s ALL=(POOL_ACCOUNTS) NOPASSWD: %s blahpd --worker *",
	    account, audit->worker->items[0]);
}

const char *audit_sudo_account(const struct gateway_audit *audit)
{
	if (audit->account)
		return audit->account;
	return geteuid() == 0 ? CREAM_ACCOUNT : caller_user(caller_new(audit->arena));
}

void audit_sudo(const struct gateway_audit *audit)
{
	struct arena *a = audit->arena;
	struct diags *d = audit->findings;
	const char *account = audit_sudo_account(audit);
	if (!audit->account && !getpwnam(account)) {
		diag_warning(d, NOWHERE, "gateway-site",
		    "sudo's rights are not checked, as there is no account %s", account);
		diag_hint(d, "name the account that CREAM runs as with --user");
		return;
	}
	struct child_result listing =
	    run_sudo(audit, account, CHILD_ARGV("-n", "-l"), &(struct strings){ 0 });
	struct strings pool = pool_accounts(a, listing.out);
	bool may_allow = strstr(listing.out, "blahpd") || strstr(listing.out, "NOPASSWD: ALL");
	if (listing.exit_code != 0 || (!pool.count && !may_allow)) {
		diag_error(d, NOWHERE, "gateway-site", "sudo does not let %s run cebatch: %s",
		    account, listing.exit_code != 0 ? listing.words : "no rule names it");
		hint_at_rule(audit, account);
	} else if (!pool.count) {
		diag_warning(d, NOWHERE, "gateway-site",
		    "sudo's rules for %s name no pool account, so the worker was not tried",
		    account);
		hint_at_rule(audit, account);
	}
	FOR_EACH (member, &pool) {
		struct child_result result =
		    run_sudo(audit, account, CHILD_ARGV("-n", "-H", "-u", *member), audit->worker);
		if (result.exit_code == 0)
			continue;
		diag_error(d, NOWHERE, "gateway-site", "%s cannot run cebatch as %s: %s", account,
		    *member, result.words);
		if (child_said(&result, "sudo: "))
			hint_at_rule(audit, account);
		else
			diag_hint(d,
			    "the pool accounts must be able to read the site file and blah.config");
		return;
	}
}
