/* Turns CPU batches into slices on other cores, while the loader reads on.
 *
 * The loader queues each thread's batches and markers. Every few megabytes, the queues become a round of
 * jobs, one for each thread. A job that meets a record which would change the trace, such as the use of an
 * undeclared timer, stops there, and the loader does the rest of it. So the result is the same on any number
 * of cores. */

#pragma once

#include "readers/utrace/analyze/tl-utrace-batch.h"

TlUtraceBacklog *tl_utrace_backlog_new (TlUtraceTimers *timers);
void tl_utrace_backlog_free (TlUtraceBacklog *self);

/* The bytes of @batch are copied. */
void tl_utrace_backlog_add_batch (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlUtraceBatch batch);
void tl_utrace_backlog_enter_marker (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlTime time,
                                     TlUtraceTimer timer);
void tl_utrace_backlog_leave_marker (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlTime time);

/* Waits for the round that is running. The loader may then change the timers. */
void tl_utrace_backlog_finish_round (TlUtraceBacklog *self);

/* Does all that is queued. The loader may then use the scopes and their tracks too. */
void tl_utrace_backlog_finish (TlUtraceBacklog *self);
