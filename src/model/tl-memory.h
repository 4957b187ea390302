/* Allocations. A block stores the numbers of the memory events that began and ended it. Times come from a
 * much shorter list of clock ticks, which keeps a block at 40 bytes. */

#pragma once

#include "model/tl-snapshot.h"

#define TL_NEVER_FREED G_MAXUINT32

/* No address space is larger. The limit keeps sums of a few sizes from overflowing. */
#define TL_MAX_BLOCK_SIZE (((guint64) 1 << 56) - 1)

/* What many blocks have in common, interned. */
typedef struct
{
  guint32 thread;
  guint32 metadata;
  TlName tag;
  TlName heap;
} TlBlockContext;

typedef struct
{
  guint64 address;
  guint64 size; /* at most TL_MAX_BLOCK_SIZE */
  guint32 context;
  guint32 alloc_event;
  _Atomic guint32 free_event;
  _Atomic guint32 callstack;
  guint32 free_callstack;    /* valid once `free_event` is set */
  guint16 free_thread;       /* likewise */
  _Atomic guint8 backs_heap; /* other blocks are handed out of it, so sums leave it out */
  guint8 alignment_bits;
} TlBlock;

/* Memory events from `first_event` on happened at `time`, as far as is known. */
typedef struct
{
  TlTime time;
  gint64 first_event;
} TlMemoryTick;

/* A stay of one page in swap. */
typedef struct
{
  guint64 address;
  guint64 size;
  TlTime out;
  TlLateTime in;
  TlName heap;
  guint32 compressed_size;
} TlSwap;

/* The time that a memory event would have now. */
TlTime tl_trace_get_memory_time (const TlTrace *trace);

static inline gboolean
tl_snapshot_has_blocks (const TlSnapshot *snapshot)
{
  return snapshot->blocks.len > 0;
}

static inline const TlBlock *
tl_snapshot_get_block (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->blocks, TlBlock, row);
}

static inline const TlBlockContext *
tl_snapshot_get_block_context (const TlSnapshot *snapshot, guint32 context)
{
  return tl_rows_get (snapshot->block_contexts, TlBlockContext, context);
}

/* A free that is newer than the snapshot has not happened. */
static inline guint32
tl_block_get_free_event (const TlBlock *block, const TlSnapshot *snapshot)
{
  guint32 event = block->free_event;

  return event < snapshot->n_memory_events ? event : TL_NEVER_FREED;
}

/* Events before the first tick happened at the origin of their source. TL_NEVER_FREED gives TL_TIME_OPEN. */
TlTime tl_snapshot_get_memory_time (const TlSnapshot *snapshot, guint32 event);

/* The mean time between ticks, by which an event may be later than its time. 0 if there is none. */
gint64 tl_snapshot_get_memory_resolution (const TlSnapshot *snapshot);

/* The number of memory events that happened before @time. */
guint32 tl_snapshot_count_memory_events_before (const TlSnapshot *snapshot, TlTime time);
guint32 tl_snapshot_count_blocks_before (const TlSnapshot *snapshot, guint64 event);
