#include "backends/slurm/limits.h"

#include "backends/slurm/probe_limits.h"
#include "base/name_set.h"
#include "base/units.h"
#include "translators/cluster/reservations.h"

enum { MAX_ACCOUNT_DEPTH = 64 };

enum limit_scope { OF_JOB, OF_USER, OF_ACCOUNT, OF_GROUP };

enum limit_measure {
	COUNTS_JOBS,
	COUNTS_SUBMITTED,
	COUNTS_WALL,
	COUNTS_TRES,
	COUNTS_TRES_PER_NODE,
	COUNTS_TRES_MINUTES,
	COUNTS_LEAST_TRES,
	COUNTS_BUDGET, /* of time, which is spent and decays */
};

static const struct limit_kind {
	const char *key;  /* as the controller shows it */
	const char *name; /* as sacctmgr sets it */
	enum limit_scope scope;
	enum limit_measure measure;
} kinds[] = {
	{ "GrpJobs", "GrpJobs", OF_GROUP, COUNTS_JOBS },
	{ "GrpSubmitJobs", "GrpSubmitJobs", OF_GROUP, COUNTS_SUBMITTED },
	{ "GrpTRES", "GrpTRES", OF_GROUP, COUNTS_TRES },
	{ "GrpTRESRunMins", "GrpTRESRunMins", OF_GROUP, COUNTS_TRES_MINUTES },
	{ "GrpTRESMins", "GrpTRESMins", OF_GROUP, COUNTS_BUDGET },
	{ "GrpWall", "GrpWall", OF_GROUP, COUNTS_BUDGET },
	{ "MaxJobs", "MaxJobs", OF_USER, COUNTS_JOBS },
	{ "MaxJobsPU", "MaxJobsPerUser", OF_USER, COUNTS_JOBS },
	{ "MaxJobsPA", "MaxJobsPerAccount", OF_ACCOUNT, COUNTS_JOBS },
	{ "MaxSubmitJobs", "MaxSubmitJobs", OF_USER, COUNTS_SUBMITTED },
	{ "MaxSubmitJobsPU", "MaxSubmitJobsPerUser", OF_USER, COUNTS_SUBMITTED },
	{ "MaxSubmitJobsPA", "MaxSubmitJobsPerAccount", OF_ACCOUNT, COUNTS_SUBMITTED },
	{ "MaxTRESPU", "MaxTRESPerUser", OF_USER, COUNTS_TRES },
	{ "MaxTRESPA", "MaxTRESPerAccount", OF_ACCOUNT, COUNTS_TRES },
	{ "MaxWallPJ", "MaxWall", OF_JOB, COUNTS_WALL },
	{ "MaxTRESPJ", "MaxTRESPerJob", OF_JOB, COUNTS_TRES },
	{ "MaxTRESPN", "MaxTRESPerNode", OF_JOB, COUNTS_TRES_PER_NODE },
	{ "MaxTRESMinsPJ", "MaxTRESMinsPerJob", OF_JOB, COUNTS_TRES_MINUTES },
	{ "MinTRESPJ", "MinTRESPerJob", OF_JOB, COUNTS_LEAST_TRES },
};

struct holders {
	VECTOR_OF(const struct config *);
};

static const struct config *holder_named(
    const struct assessment *s, const char *kind, const char *name)
{
	return configs_find(&s->snapshot->limits, arena_printf(s->arena, "%s %s", kind, name));
}

static const struct config *association_of(
    const struct slurm_charge *c, const char *account, const char *user, const char *partition)
{
	return configs_find(&c->assessment->snapshot->limits,
	    slurm_association_name(c->assessment->arena, account, user, partition));
}

/* The accounts' own associations, from the job's up to the root. */
static void add_accounts(const struct slurm_charge *c, struct holders *holders)
{
	const struct config *above = c->account ? association_of(c, c->account, "", "") : NULL;
	for (int depth = 0; above && depth < MAX_ACCOUNT_DEPTH; depth++) {
		VECTOR_PUSH(c->assessment->arena, holders, above);
		above = association_of(c, config_text(above, "ParentAccount"), "", "");
	}
}

/* The part of an association's name: 0 for the account, 1 for the user. */
static const char *part_of(struct arena *a, const struct config *association, size_t index)
{
	struct strings parts = strings_split(a, association->name, " /");
	return index + 1 < parts.count ? parts.items[index + 1] : NULL;
}

static bool has_account_above(const struct slurm_charge *c, const char *list)
{
	struct holders accounts = { 0 };
	add_accounts(c, &accounts);
	FOR_EACH (account, &accounts)
		if (word_is_among(part_of(c->assessment->arena, *account, 0), list))
			return true;
	return false;
}

static bool has_group(const struct owner *owner, const char *list)
{
	FOR_EACH (group, &owner->groups)
		if (word_is_among(*group, list))
			return true;
	return false;
}

static void deny(const struct slurm_charge *c, const char *key, const char *kind, const char *name)
{
	struct arena *a = c->assessment->arena;
	fit_add_cause(c->assessment, c->fit, VERDICT_NEVER,
	    (struct origin){
	        .text = arena_printf(a, "%s=%s", key, config_text(c->partition, key)) },
	    arena_printf(a, "use another partition, or change %s of %s", key, c->fit->place),
	    "%s %s has no access to %s", kind, name, c->fit->place);
	c->fit->is_barred = true;
}

static bool restricts(const struct config *partition, const char *key)
{
	return *config_text(partition, key) && !string_equals(config_value(partition, key), "ALL");
}

/* A partition that allows some ignores whom it denies. */
static void check_lists(const struct slurm_charge *c, const char *allow_key, const char *deny_key,
    const char *kind, const char *name)
{
	const char *allowed = config_text(c->partition, allow_key);
	if (!restricts(c->partition, allow_key)) {
		if (word_is_among(name, config_text(c->partition, deny_key)))
			deny(c, deny_key, kind, name);
	} else if (word_is_among(name, allowed)) {
		return;
	} else if (name == c->account && has_account_above(c, allowed)) {
		fit_doubt(c->assessment, c->fit,
		    "%s=%s admits the subaccount %s only in later versions of Slurm", allow_key,
		    allowed, name);
	} else {
		deny(c, allow_key, kind, name);
	}
}

static void check_partition_access(const struct slurm_charge *c)
{
	struct assessment *s = c->assessment;
	const struct owner *owner = &s->request->owner;
	if (owner->id != 0 && restricts(c->partition, "AllowGroups")) {
		if (owner->id < 0)
			fit_doubt(
			    s, c->fit, "the groups of %s are not known on this host", owner->name);
		else if (!has_group(owner, config_text(c->partition, "AllowGroups")))
			deny(c, "AllowGroups", "user", owner->name);
	}
	if (owner->id != 0 && !s->request->is_queued &&
	    string_equals(config_value(c->partition, "RootOnly"), "YES"))
		deny(c, "RootOnly", "user", owner->name);
	if (owner->id == 0 && string_equals(config_value(c->partition, "DisableRootJobs"), "YES"))
		deny(c, "DisableRootJobs", "user", owner->name);
	if (!request_find(s->request, "--reservation") &&
	    string_equals(config_value(c->partition, "ReqResv"), "YES"))
		deny(c, "ReqResv", "a job", "without a reservation");
	if (restricts(c->partition, "AllocNodes") && !s->request->is_queued)
		fit_doubt(s, c->fit, "AllocNodes of %s is not judged", c->fit->place);

	if (c->account && (c->association || !slurm_enforces(s->snapshot, "associations")))
		check_lists(c, "AllowAccounts", "DenyAccounts", "account", c->account);
	else if (restricts(c->partition, "AllowAccounts"))
		fit_doubt(s, c->fit,
		    "AllowAccounts of %s is not judged, as the job's account is not known",
		    c->fit->place);
	if (c->qos)
		check_lists(c, "AllowQos", "DenyQos", "QOS", c->qos->name + strlen("QOS "));
}

static void find_association(struct slurm_charge *c)
{
	struct assessment *s = c->assessment;
	const char *user = s->request->owner.name;
	const struct scheduler_option *own = request_find(s->request, "--account");
	c->account = own ? own->value : config_value(holder_named(s, "user", user), "DefAccount");
	if (c->account)
		c->association = association_of(c, c->account, user, c->partition->name);
	if (c->account && !c->association)
		c->association = association_of(c, c->account, user, "");
	if (c->association || !slurm_enforces(s->snapshot, "associations") ||
	    s->snapshot->unjudged.count)
		return;
	fit_add_cause(s, c->fit, VERDICT_NEVER, own ? own->origin : (struct origin){ 0 },
	    arena_printf(s->arena, "name another account, or sacctmgr add user %s account=%s", user,
	        own ? own->value : "NAME"),
	    "%s has no association with %s%s for %s", user, own ? "account " : "a default account",
	    own ? own->value : "", c->fit->place);
}

static void find_qos(struct slurm_charge *c)
{
	struct assessment *s = c->assessment;
	const struct scheduler_option *own = request_find(s->request, "--qos");
	const char *allowed = config_text(c->association, "QOS");
	const char *name = own ? own->value : config_text(c->association, "DefaultQOS");
	if (!*name)
		name = *allowed && !strchr(allowed, ',') ? allowed : "normal";
	c->qos = holder_named(s, "QOS", name);
	if (*allowed && !word_is_among(name, allowed) &&
	    (!c->qos || slurm_enforces(s->snapshot, "qos")))
		fit_add_cause(s, c->fit, VERDICT_NEVER, own ? own->origin : (struct origin){ 0 },
		    arena_printf(s->arena, "name one of %s", allowed), "%s may not use the QOS %s",
		    s->request->owner.name, name);
}

struct slurm_charge slurm_charge_of(
    struct assessment *s, struct queue_fit *fit, const struct config *partition)
{
	struct slurm_charge charge = { s, fit, .partition = partition };
	if (!s->request->owner.name)
		return charge;
	find_association(&charge);
	find_qos(&charge);
	check_partition_access(&charge);
	return charge;
}

bool slurm_qos_has_flag(const struct slurm_charge *charge, const char *flag)
{
	const struct config *of_partition =
	    holder_named(charge->assessment, "QOS", config_text(charge->partition, "QoS"));
	return word_is_among(flag, config_text(charge->qos, "Flags")) ||
	    word_is_among(flag, config_text(of_partition, "Flags"));
}

/* In the order in which they override each other. */
static struct holders holders_of(const struct slurm_charge *c)
{
	const struct assessment *s = c->assessment;
	const struct config *of_partition =
	    holder_named(s, "QOS", config_text(c->partition, "QoS"));
	bool is_own_first = word_is_among("OverPartQOS", config_text(c->qos, "Flags"));
	const struct config *first[] = { is_own_first ? c->qos : of_partition,
		is_own_first ? of_partition : c->qos, c->association };
	struct holders holders = { 0 };
	if (!slurm_enforces(s->snapshot, "limits"))
		return holders;
	for (size_t i = 0; i < COUNT_OF(first); i++)
		if (first[i])
			VECTOR_PUSH(s->arena, &holders, first[i]);
	add_accounts(c, &holders);
	return holders;
}

int64_t slurm_most_wall_s(const struct slurm_charge *charge)
{
	struct holders holders = holders_of(charge);
	FOR_EACH (holder, &holders)
		if (config_value(*holder, "MaxWallPJ"))
			return amount_times(config_number(*holder, "MaxWallPJ", 0), MINUTE_S);
	return 0;
}

/* `tres` is "" for a limit that counts no resource. */
static int64_t asked_of(const struct slurm_charge *c, const struct limit_kind *kind,
    const char *tres, const struct config *totals)
{
	const struct batch_request *request = c->assessment->request;
	int64_t minutes = divide_up(c->fit->wall_s, MINUTE_S);
	int64_t total =
	    *tres ? config_number(totals, string_equals(tres, "billing") ? "cpu" : tres, 0) : 1;
	switch (kind->measure) {
	case COUNTS_SUBMITTED:
		return request->is_queued ? 0 : request_task_count(request);
	case COUNTS_WALL:
		return minutes;
	case COUNTS_TRES_PER_NODE:
		return divide_up(total, larger_of(config_number(totals, "most nodes", 1), 1));
	case COUNTS_TRES_MINUTES:
	case COUNTS_BUDGET:
		return amount_times(total, minutes);
	default:
		return total;
	}
}

static struct quota quota_of(const struct slurm_charge *c, const struct config *holder,
    const struct limit_kind *kind, const struct config_entry *limit, const char *tres)
{
	struct arena *a = c->assessment->arena;
	const struct owner *owner = &c->assessment->request->owner;
	bool is_qos = string_starts_with(holder->name, "QOS ");
	bool is_personal = kind->scope == OF_USER || (!is_qos && part_of(a, holder, 1));
	const char *whose = "";
	if (is_qos && kind->scope != OF_GROUP)
		whose = arena_printf(a, " %s",
		    is_personal      ? format_integer(a, owner->id)
		        : c->account ? c->account
		                     : "");
	const char *place = is_qos ? holder->name
	    : part_of(a, holder, 1)
	    ? arena_printf(a, "user %s in account %s", owner->name, c->account)
	    : arena_printf(a, "account %s", part_of(a, holder, 0));
	struct quota quota = { .text = arena_printf(a, "%s=%s%s%s of %s", kind->name, tres,
		                   *tres ? "=" : "", limit->value, place),
		.fix = arena_printf(a, "raise %s with sacctmgr", kind->name),
		.whose = is_personal ? owner->name
		    : is_qos         ? NULL
		                     : place,
		.noun = *tres ? tres : "job",
		.most = config_number(holder, limit->name, 0),
		.used = config_number(holder, arena_printf(a, "used %s%s", limit->name, whose), 0),
		.is_amount = *tres && !word_is_among(tres, "cpu node") };
	if (kind->measure == COUNTS_WALL)
		quota.noun = "minute";
	else if (kind->measure == COUNTS_TRES_MINUTES)
		quota.noun = arena_printf(a, "%s minute", tres);
	else if (string_equals(tres, "mem"))
		quota.noun = "RAM in MiB";
	return quota;
}

static void check_limit(const struct slurm_charge *c, const struct limit_kind *kind,
    const struct quota *quota, const char *tres, int64_t asked)
{
	struct assessment *s = c->assessment;
	bool is_short = asked + quota->used > quota->most;
	/* Jobs that share a node count it once, and weights may make billing anything. */
	if ((kind->measure == COUNTS_BUDGET && (is_short || !c->fit->wall_s)) ||
	    (string_equals(tres, "node") && is_short && asked <= quota->most &&
	        kind->measure == COUNTS_TRES) ||
	    (string_equals(tres, "billing") && config_value(c->partition, "TRESBillingWeights")))
		fit_doubt(s, c->fit, "%s may stop the job", quota->text);
	else if (kind->measure == COUNTS_LEAST_TRES && asked < quota->most)
		fit_add_cause(s, c->fit, VERDICT_NEVER, (struct origin){ 0 },
		    "ask for more, or use another QOS", "the job asks for less than %s",
		    quota->text);
	else if (kind->measure != COUNTS_LEAST_TRES)
		fit_check_quota(s, c->fit, quota, asked);
}

static const struct limit_kind *kind_of(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (strcspn(key, "=") == strlen(kinds[i].key) &&
		    string_starts_with(key, kinds[i].key))
			return &kinds[i];
	return NULL;
}

/* resource_limits.html: the first QOS to set a limit hides the same limit of all that follow. */
void slurm_check_limits(const struct slurm_charge *c, const struct config *totals)
{
	struct arena *a = c->assessment->arena;
	struct holders holders = holders_of(c);
	struct name_set settled = { .arena = a };
	FOR_EACH (holder, &holders) {
		bool is_qos = string_starts_with((*holder)->name, "QOS ");
		FOR_EACH (limit, *holder) {
			const struct limit_kind *kind = kind_of(limit->name);
			/* A user's association has inherited the accounts' limits on each job and
			 * user. */
			if (!kind ||
			    (!is_qos && *holder != c->association && kind->scope != OF_GROUP))
				continue;
			const char *tres =
			    strchr(limit->name, '=') ? strchr(limit->name, '=') + 1 : "";
			const char *identity =
			    arena_printf(a, "%d %d %s", kind->scope, kind->measure, tres);
			if (name_set_get(&settled, identity))
				continue;
			if (is_qos)
				name_set_put(&settled, identity, &settled);
			struct quota quota = quota_of(c, *holder, kind, limit, tres);
			check_limit(c, kind, &quota, tres, asked_of(c, kind, tres, totals));
		}
	}
}

/* Each list names those who may, or with a minus those who may not. */
static bool may_use_reservation(const struct slurm_charge *c, const struct config *reservation)
{
	struct arena *a = c->assessment->arena;
	const struct owner *owner = &c->assessment->request->owner;
	const char *users = config_text(reservation, "Users");
	const char *groups = config_text(reservation, "Groups");
	const char *accounts = config_text(reservation, "Accounts");
	const char *plain = string_replace(a, accounts + (*accounts == '-'), ",-", ",");
	if (!owner->name)
		return true;
	if (*users == '-' ? word_is_among(arena_printf(a, "-%s", owner->name), users)
	                  : *users && !word_is_among(owner->name, users))
		return false;
	bool is_listed =
	    c->account && (word_is_among(c->account, plain) || has_account_above(c, plain));
	return (!*groups || has_group(owner, groups)) &&
	    (!*accounts || is_listed != (*accounts == '-'));
}

/* Whether it has only some cores of a node. */
static bool is_partial(const struct assessment *s, const struct config *reservation)
{
	const char *key = arena_printf(s->arena, RESERVED "%s", reservation->name);
	FOR_EACH (node, &s->snapshot->nodes)
		if (node_total(node, key) && node_total(node, key) < node_total(node, NODE_CORES))
			return true;
	return false;
}

struct stay {
	const struct assessment *assessment;
	const struct config *reservation; /* that the job runs in */
};

/* A job may outlast its reservation, but must keep clear of the others, maintenance above all. */
static bool is_harmless(const void *context, const struct config *other)
{
	const struct stay *stay = context;
	const char *flags = config_text(stay->reservation, "Flags");
	return other == stay->reservation || config_value(other, "for_a_job") ||
	    word_is_among("MAINT", flags) ||
	    (word_is_among("OVERLAP", flags) &&
	        !word_is_among("MAINT", config_text(other, "Flags"))) ||
	    is_partial(stay->assessment, other);
}

static void confine_to(const struct slurm_charge *c, const struct config *reservation)
{
	struct arena *a = c->assessment->arena;
	struct nodes inside = { 0 };
	FOR_EACH (node, &c->fit->nodes) {
		int64_t cores = node_total(node, arena_printf(a, RESERVED "%s", reservation->name));
		node_set_capacity(a, node, NODE_CORES,
		    smaller_of(cores, node_total(node, NODE_CORES)), node_free(node, NODE_CORES));
		if (cores)
			VECTOR_PUSH(a, &inside, *node);
	}
	c->fit->nodes = inside;
}

static void run_inside(
    const struct slurm_charge *c, const struct config *reservation, struct origin origin)
{
	struct assessment *s = c->assessment;
	int64_t start_epoch_s = config_number(reservation, "start_epoch_seconds", 0);
	confine_to(c, reservation);
	if (!may_use_reservation(c, reservation))
		fit_add_cause(s, c->fit, VERDICT_NEVER, origin, "add the user or the account to it",
		    "%s may not use %s", s->request->owner.name, reservation->name);
	else if (start_epoch_s > s->snapshot->taken_epoch_s)
		cause_set_until(s->arena,
		    fit_add_cause(s, c->fit, VERDICT_LATER, origin, "wait", "%s has not begun",
		        reservation->name),
		    start_epoch_s, s->snapshot->taken_epoch_s);
	else
		fit_check_reservations(s, c->fit, is_harmless, &(struct stay){ s, reservation });
}

/* A job is drawn into such a reservation whole, or not at all. */
static void try_magnetic_reservations(const struct slurm_charge *c)
{
	struct assessment *s = c->assessment;
	FOR_EACH (reservation, &s->snapshot->reservations) {
		if (!word_is_among("MAGNETIC", config_text(reservation, "Flags")) ||
		    !may_use_reservation(c, reservation))
			continue;
		struct slurm_charge inside = *c;
		inside.fit = assessment_copy_fit(s, c->fit);
		inside.fit->place =
		    arena_printf(s->arena, "%s (in %s)", c->fit->place, reservation->name);
		inside.fit->is_fallback = true;
		run_inside(&inside, reservation, (struct origin){ 0 });
	}
}

void slurm_check_reservations(const struct slurm_charge *c)
{
	struct assessment *s = c->assessment;
	const struct scheduler_option *own = request_find(s->request, "--reservation");
	if (!own) {
		try_magnetic_reservations(c);
		fit_check_reservations(s, c->fit, NULL, NULL);
		return;
	}
	const struct config *reservation = configs_find(
	    &s->snapshot->reservations, arena_printf(s->arena, "reservation %s", own->value));
	const char *flags = config_text(reservation, "Flags");
	/* It may have been made since a snapshot was taken. */
	if (!reservation || word_is_among("FLEX", flags) || word_is_among("ANY_NODES", flags))
		fit_doubt(s, c->fit, "reservation %s is %s", own->value,
		    reservation ? "not judged" : "not listed");
	else
		run_inside(c, reservation, own->origin);
}
