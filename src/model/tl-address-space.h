/* What a process had mapped at one moment.
 *
 * An address space is its newest mapping, which is linked to the one before and hides what it overlaps. So it
 * never changes, and a fork copies an id. 0 is the empty space. Only the trace's writer uses these. */

#pragma once

#include "model/tl-code.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 start;
  guint64 size;
  guint64 offset; /* of `start` in the module */
  guint32 module; /* TL_NO_MODULE for what has been unmapped */
  guint32 previous;
} TlMapping;

/* Returns the space that has @mapping on top of its `previous`. */
guint32 tl_trace_map (TlTrace *trace, const TlMapping *mapping);

/* Returns NULL where nothing is mapped. @process only keeps the look-ups of several processes from evicting
 * each other's. */
const TlMapping *tl_trace_find_mapping (TlTrace *trace, guint32 space, guint32 process, guint64 address);

/* The address that @raw is in @space, which is added only once. */
guint32 tl_trace_intern_address (TlTrace *trace, guint32 space, guint32 process, guint64 raw,
                                 gboolean is_return);

/* These two change nothing in the trace, so the jobs of tl_parallel_run() can call them while the writer
 * waits. Something must have been interned before. The second returns TL_NO_ROW for an address that is new.
 */
const TlMapping *tl_trace_peek_mapping (const TlTrace *trace, guint worker, guint32 space, guint32 process,
                                        guint64 address);
guint32 tl_trace_peek_address (const TlTrace *trace, guint worker, guint32 space, guint32 process,
                               guint64 raw, gboolean is_return);

/* Lets tl_trace_intern_address() find the addresses from the row @first on, which it did not add itself. */
void tl_trace_index_addresses (TlTrace *trace, guint32 first);

void tl_address_space_index_free (TlAddressSpaceIndex *self);

G_END_DECLS
