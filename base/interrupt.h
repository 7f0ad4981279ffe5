/* Puts Ctrl-C and its kin off, so that what was started elsewhere can be undone first. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Returns the mask to restore. A signal that came meanwhile takes effect then. */
sigset_t interrupt_defer(void);
void interrupt_restore(const sigset_t *mask);
/* The signal that is waiting, or 0. */
int interrupt_pending(void);
