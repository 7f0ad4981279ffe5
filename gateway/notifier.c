#include "gateway/notifier.h"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/host_list.h"

#define PORT_QUESTION "CREAMPORT/\n"

enum { PARSER_TIMEOUT_S = 5, ANSWER_MAX_BYTES = 16 };

/* The time limit for sending bounds connect too. */
static int connect_to(const char *host, const char *port)
{
	struct addrinfo *addresses = NULL;
	if (getaddrinfo(host, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses))
		return -1;
	struct timeval limit = { .tv_sec = PARSER_TIMEOUT_S };
	int fd = -1;
	for (const struct addrinfo *at = addresses; at && fd < 0; at = at->ai_next) {
		fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
		if (fd < 0)
			continue;
		setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
		setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
		if (connect(fd, at->ai_addr, at->ai_addrlen) != 0) {
			close(fd);
			fd = -1;
		}
	}
	freeaddrinfo(addresses);
	return fd;
}

/* A parser serves CREAM on a second port, which only it knows. 0 says that it has none. */
static const char *ask_parser(struct arena *a, const char *address)
{
	const char *colon = strrchr(address, ':');
	if (!colon)
		return NULL;
	const char *host = arena_strndup(a, address, (size_t)(colon - address));
	int fd = connect_to(host, colon + 1);
	if (fd < 0)
		return NULL;
	char answer[ANSWER_MAX_BYTES] = "";
	size_t length = 0;
	if (send(fd, PORT_QUESTION, strlen(PORT_QUESTION), MSG_NOSIGNAL) > 0)
		while (length < sizeof answer - 1 && !strchr(answer, '\n') &&
		    recv(fd, answer + length, 1, 0) > 0)
			length++;
	close(fd);
	const char *port = string_trim(a, answer);
	return string_is_made_of(port, DIGITS) && *port != '0'
	    ? arena_printf(a, "%s:%s", host, port)
	    : NULL;
}

const char *notifier_address(
    struct arena *a, const struct site *site, const char *batch_system, struct diags *d)
{
	const char *prefix = arena_printf(a, "%s/", batch_system);
	struct text silent = { .arena = a };
	FOR_EACH (parser, &site->gateway_log_parsers.words) {
		if (!string_starts_with(*parser, prefix))
			continue;
		const char *address = ask_parser(a, *parser + strlen(prefix));
		if (address)
			return address;
		text_add_item(&silent, " or ", *parser + strlen(prefix));
	}
	if (silent.length) {
		diag_error(d, NOWHERE, "blah-config", "no BLParser at %s tells its port for CREAM",
		    text_string(&silent));
		return NULL;
	}
	if (!site->gateway_notifier_port.text) {
		diag_error(d, NOWHERE, "blah-config", "async_notification_port is not set");
		return NULL;
	}
	return arena_printf(a, "%s:%s",
	    site->gateway_notifier_host.text ? site->gateway_notifier_host.text : own_host_name(a),
	    site->gateway_notifier_port.text);
}
