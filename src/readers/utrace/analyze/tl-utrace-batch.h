/* A batch is a run of one thread's begins and ends of CPU scopes, in one of three encodings. */

#pragma once

#include "readers/utrace/analyze/tl-utrace-scopes.h"

typedef struct
{
  TlCursor unread;
  guint version;
  gboolean has_begun;
} TlUtraceBatch;

/* The cycle count of the first record, or its difference from the batch before. */
guint64 tl_utrace_batch_peek_cycle (TlUtraceBatch self);

/* Only the loader may add timers and arguments to the trace. Without @is_loader this returns FALSE at a
 * record that would, and a later call goes on from that record. */
gboolean tl_utrace_batch_read (TlUtraceBatch *self, TlUtraceTimers *timers, TlUtraceScopes *scopes,
                               gboolean is_loader);
