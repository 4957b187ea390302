/* Finds out why a worker process stopped answering. */

#pragma once

#include <gio/gio.h>

/* Waits a moment for @process to end, and returns the signal that ended it, or 0. */
int tl_subprocess_await_signal (GSubprocess *process, GCancellable *cancellable);

/* Whether a user or the kernel's out-of-memory killer sends @signal, as opposed to a crash raising it. */
gboolean tl_signal_is_from_outside (int signal);
