#include "base/interrupt.h"

#include "base/arena.h"

static const int interrupts[] = { SIGINT, SIGTERM, SIGHUP };

sigset_t interrupt_defer(void)
{
	sigset_t deferred;
	sigset_t before;
	struct sigaction hangup;
	sigemptyset(&deferred);
	for (size_t i = 0; i < COUNT_OF(interrupts); i++)
		sigaddset(&deferred, interrupts[i]);
	/* A blocked signal waits even if it is ignored, which would defeat nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&deferred, SIGHUP);
	sigprocmask(SIG_BLOCK, &deferred, &before);
	return before;
}

void interrupt_restore(const sigset_t *mask)
{
	sigprocmask(SIG_SETMASK, mask, NULL);
}

int interrupt_pending(void)
{
	sigset_t pending;
	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(interrupts); i++)
		if (sigismember(&pending, interrupts[i]))
			return interrupts[i];
	return 0;
}
