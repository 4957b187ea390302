/* The live blocks, each known by its root heap and address. A block that another allocator hands memory
 * out of is marked as backing a heap, and may share its address with a plain one. */

#pragma once

#include "model/tl-gauges.h"
#include "readers/utrace/analyze/tl-utrace-session.h"

G_BEGIN_DECLS

/* The root heaps that an event's name can imply. */
typedef enum
{
  TL_UTRACE_ROOT_SYSTEM,
  TL_UTRACE_ROOT_VIDEO
} TlUtraceRoot;

typedef struct _TlUtraceBlocks TlUtraceBlocks;

TlUtraceBlocks *tl_utrace_blocks_new (TlUtraceSession *session, TlName untagged, TlGauges *changed);
void tl_utrace_blocks_free (TlUtraceBlocks *self);

void tl_utrace_blocks_declare_heap (TlUtraceBlocks *self, guint32 id, const char *name, guint32 parent,
                                    gboolean never_frees);
TlName tl_utrace_blocks_get_root_name (const TlUtraceBlocks *self, TlUtraceRoot root);

/* These two reach the trace with the next drain. */
void tl_utrace_blocks_allocate (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceRoot root,
                                guint64 size, guint alignment_bits);
void tl_utrace_blocks_release (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceRoot root);
void tl_utrace_blocks_drain (TlUtraceBlocks *self);

void tl_utrace_blocks_update (TlUtraceBlocks *self, const TlUtraceEvent *event);
void tl_utrace_blocks_mark_heap (TlUtraceBlocks *self, const TlUtraceEvent *event);
void tl_utrace_blocks_unmark_heap (TlUtraceBlocks *self, const TlUtraceEvent *event);

/* The tag of the block at the event's field @address. */
TlName tl_utrace_blocks_get_tag (TlUtraceBlocks *self, const TlUtraceEvent *event, TlUtraceKey address);

/* Puts the totals of the tick that ends into their graphs. */
void tl_utrace_blocks_end_tick (TlUtraceBlocks *self, gboolean is_last);

G_END_DECLS
