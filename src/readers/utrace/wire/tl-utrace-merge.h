/* Restores the order across threads.
 *
 * Within a stream, byte order is event order. Between streams only serial numbers say anything, so a stream
 * waits in a heap while its next serial is not yet due. Some serials never come: a recording that starts
 * late has holes near its start, and a damaged one anywhere. */

#pragma once

#include "base/text/tl-diagnostics.h"
#include "readers/utrace/wire/tl-utrace-delivery.h"

typedef struct _TlUtraceMerge TlUtraceMerge;

/* The sink's header must be filled in. */
TlUtraceMerge *tl_utrace_merge_new (TlUtraceSink *sink, TlDiagnostics *diagnostics);
void tl_utrace_merge_free (TlUtraceMerge *self);

/* Delivers all that @packet makes due. */
void tl_utrace_merge_add (TlUtraceMerge *self, const TlUtracePacket *packet);

/* Delivers all that is left. */
void tl_utrace_merge_finish (TlUtraceMerge *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlUtraceMerge, tl_utrace_merge_free)
