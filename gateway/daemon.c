#include "gateway/daemon.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "gateway/blahp.h"
#include "gateway/companions.h"
#include "gateway/pool.h"

/* HTCondor looks for new_esc_format before it sends arguments in the new syntax. */
#define BANNER \
	"$GahpVersion: 1.19.0 Mar 31 2008 cebatch\\ " CEBATCH_VERSION \
	"\\ blahpd\\ (poly,new_esc_format) $"

enum { ACCOUNT_MAX_BYTES = 256, PIECE_BYTES = 16384 };

enum verb {
	ASYNC_OFF,
	ASYNC_ON,
	GLEXEC_ON,
	GLEXEC_OFF,
	SUDO_ON,
	SUDO_OFF,
	COMMANDS,
	QUIT,
	RESULTS,
	VERSION,
	VERB_COUNT
};

/* The commands that are answered at once. */
static const struct {
	const char *name;
	size_t parameter_count;
	const char *reply;
} verbs[] = {
	[ASYNC_OFF] = { "ASYNC_MODE_OFF", 0, "S Async\\ mode\\ off" },
	[ASYNC_ON] = { "ASYNC_MODE_ON", 0, "S Async\\ mode\\ on" },
	[GLEXEC_ON] = { "BLAH_SET_GLEXEC_DN", 3, "F Glexec\\ is\\ not\\ supported;\\ use\\ sudo" },
	[GLEXEC_OFF] = { "BLAH_SET_GLEXEC_OFF", 0, "S Glexec\\ mode\\ off" },
	[SUDO_ON] = { "BLAH_SET_SUDO_ID", 1, "S Sudo\\ mode\\ on" },
	[SUDO_OFF] = { "BLAH_SET_SUDO_OFF", 0, "S Sudo\\ mode\\ off" },
	[COMMANDS] = { "COMMANDS", 0, NULL },
	[QUIT] = { "QUIT", 0, "S Server\\ exiting" },
	[RESULTS] = { "RESULTS", 0, NULL },
	[VERSION] = { "VERSION", 0, "S " BANNER },
};

struct conversation {
	struct pool pool;
	struct blahp_line line;
	char account[ACCOUNT_MAX_BYTES];
	bool is_async;
	bool has_announced;
	bool has_quit;
};

static void list_commands(const struct site *site)
{
	fputs("S", stdout);
	for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
		for (const struct blahp_command *row = blahp_commands;
		     verb == GLEXEC_ON && row->name; row++)
			if (blahp_command_named(site, row->name))
				printf(" %s", row->name);
		printf(" %s", verbs[verb].name);
	}
	fputs("\r\n", stdout);
}

static void obey(struct conversation *c, enum verb verb)
{
	if (verbs[verb].reply)
		printf("%s\r\n", verbs[verb].reply);
	if (verb == ASYNC_ON || verb == ASYNC_OFF) {
		c->is_async = verb == ASYNC_ON;
	} else if (verb == SUDO_ON || verb == SUDO_OFF) {
		snprintf(c->account, sizeof c->account, "%s",
		    verb == SUDO_ON ? c->line.fields.items[1] : "");
	} else if (verb == COMMANDS) {
		list_commands(c->pool.site);
	} else if (verb == RESULTS) {
		printf("S %zu\r\n%s", c->pool.result_count, text_string(&c->pool.results));
		pool_forget_results(&c->pool);
		c->has_announced = false;
	}
	c->has_quit = verb == QUIT;
}

static void answer_line(struct conversation *c)
{
	struct arena *a = c->line.field.arena;
	const struct strings *fields = &c->line.fields;
	const char *name = fields->count ? fields->items[0] : "";
	const struct blahp_command *command = blahp_command_named(c->pool.site, name);
	enum verb verb = 0;
	while (verb < VERB_COUNT && strcasecmp(verbs[verb].name, name) != 0)
		verb++;
	if (c->line.problem || (!command && verb == VERB_COUNT)) {
		printf("E %s\r\n",
		    blahp_escape(a, c->line.problem ? c->line.problem : "Unknown command"));
		return;
	}
	size_t expected = command ? command->parameter_count : verbs[verb].parameter_count;
	if (fields->count - 1 != expected)
		printf("E expected\\ %zu\\ parameters,\\ %zu\\ found\r\n", expected,
		    fields->count - 1);
	else if (!command)
		obey(c, verb);
	else if (pool_add(&c->pool, command, c->account, blahp_join(a, fields)))
		fputs("S\r\n", stdout);
	else
		fputs("F Threads\\ limit\\ reached\r\n", stdout);
}

/* False at the end of the input. */
static bool listen_once(struct conversation *c)
{
	char piece[PIECE_BYTES];
	ssize_t got = read(STDIN_FILENO, piece, sizeof piece);
	if (got <= 0)
		return got < 0 && (errno == EINTR || errno == EAGAIN);
	for (size_t used = 0; used < (size_t)got && !c->has_quit;) {
		used += blahp_feed(&c->line, piece + used, (size_t)got - used);
		if (!c->line.is_complete)
			break;
		answer_line(c);
		arena_free(c->line.field.arena);
		c->line = (struct blahp_line){ .field.arena = arena_new() };
	}
	return true;
}

static void keep_companion(struct companion *companion, const struct site *site,
    const struct setting *program, const struct setting *pid_file)
{
	companion->program = program->text;
	companion->pid_file = pid_file->text;
	companion_check(companion, site);
}

bool daemon_serve(struct daemon_setup *setup)
{
	struct conversation c = { .line.field.arena = arena_new() };
	struct companion updater = { 0 };
	struct companion notifier = { 0 };
	signal(SIGPIPE, SIG_IGN);
	pool_open(&c.pool, setup->site, &setup->worker_command);
	fputs(BANNER "\r\n", stdout);
	while (fflush(stdout) == 0 && !c.has_quit) {
		setup->refresh(setup);
		const struct site *site = c.pool.site = setup->site;
		keep_companion(
		    &updater, site, &site->gateway_updater, &site->gateway_updater_pid_file);
		keep_companion(
		    &notifier, site, &site->gateway_notifier, &site->gateway_notifier_pid_file);
		if (pool_work(&c.pool, STDIN_FILENO) && !listen_once(&c))
			break;
		if (c.is_async && c.pool.result_count && !c.has_announced && !c.has_quit) {
			fputs("R\r\n", stdout);
			c.has_announced = true;
		}
	}
	pool_close(&c.pool);
	arena_free(c.line.field.arena);
	return c.has_quit;
}
