#include "model/tl-memory.h"

#include <glib/gi18n.h>

G_STATIC_ASSERT (sizeof (TlBlock) == 40);

static const TlAnomaly other_blocks = {
  "other-allocations", TL_SEVERITY_ADVICE,
  N_ ("Its allocations are left out, since memory reports are about the first recording that has any")
};

static const TlFieldInfo context_fields[] = {
  TL_FIELD (TlBlockContext, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlBlockContext, metadata, TL_TYPE_ROW, &tl_metadata_stacks_table),
  TL_FIELD (TlBlockContext, tag, TL_TYPE_ROW, &tl_names_table),
  TL_FIELD (TlBlockContext, heap, TL_TYPE_ROW, &tl_names_table),
  { NULL },
};

static const TlFieldInfo block_fields[] = {
  TL_FIELD (TlBlock, address, TL_TYPE_ADDRESS),
  TL_FIELD (TlBlock, size, TL_TYPE_BYTES),
  TL_FIELD (TlBlock, context, TL_TYPE_ROW, &tl_block_contexts_table),
  TL_FIELD (TlBlock, alloc_event, TL_TYPE_NUMBER),
  TL_FIELD (TlBlock, free_event, TL_TYPE_NUMBER),
  TL_FIELD (TlBlock, callstack, TL_TYPE_ROW, &tl_callstacks_table),
  TL_FIELD (TlBlock, free_callstack, TL_TYPE_ROW, &tl_callstacks_table),
  TL_FIELD (TlBlock, free_thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlBlock, backs_heap, TL_TYPE_BOOLEAN),
  TL_FIELD (TlBlock, alignment_bits, TL_TYPE_NUMBER),
  { NULL },
};

static const TlFieldInfo tick_fields[] = {
  TL_FIELD (TlMemoryTick, time, TL_TYPE_TIME),
  TL_FIELD (TlMemoryTick, first_event, TL_TYPE_NUMBER),
  { NULL },
};

static const TlFieldInfo swap_fields[] = {
  TL_FIELD (TlSwap, address, TL_TYPE_ADDRESS),
  TL_FIELD (TlSwap, size, TL_TYPE_BYTES),
  TL_FIELD (TlSwap, out, TL_TYPE_TIME),
  TL_FIELD (TlSwap, in, TL_TYPE_LATE_TIME),
  TL_FIELD (TlSwap, heap, TL_TYPE_ROW, &tl_names_table),
  TL_FIELD (TlSwap, compressed_size, TL_TYPE_BYTES),
  { NULL },
};

const TlTableInfo tl_block_contexts_table = { TL_TABLE (block_contexts, TlBlockContext), context_fields,
                                              .has_none_row = TRUE, .if_already_filled = &other_blocks };
const TlTableInfo tl_blocks_table = { TL_TABLE (blocks, TlBlock), block_fields,
                                      .if_already_filled = &other_blocks };
const TlTableInfo tl_memory_clock_table = { TL_TABLE (memory_clock, TlMemoryTick), tick_fields,
                                            .if_already_filled = &other_blocks };
const TlTableInfo tl_swaps_table = { TL_TABLE (swaps, TlSwap), swap_fields,
                                     .if_already_filled = &other_blocks };

static const TlSource *
get_memory_source (const TlSnapshot *snapshot)
{
  return snapshot->block_contexts.len > 1
             ? tl_snapshot_get_thread_source (snapshot, tl_snapshot_get_block_context (snapshot, 1)->thread)
             : tl_snapshot_get_source (snapshot, 0);
}

TlTime
tl_trace_get_memory_time (const TlTrace *trace)
{
  const TlVector *clock = &trace->memory_clock;

  return clock->len > 0 ? tl_vector_row (clock, TlMemoryTick, clock->len - 1)->time : trace->origin;
}

TlTime
tl_snapshot_get_memory_time (const TlSnapshot *snapshot, guint32 event)
{
  guint32 n_ticks;

  if (event == TL_NEVER_FREED)
    return TL_TIME_OPEN;

  n_ticks =
      tl_rows_count_below (snapshot->memory_clock, offsetof (TlMemoryTick, first_event), (gint64) event + 1);
  return n_ticks > 0 ? tl_rows_get (snapshot->memory_clock, TlMemoryTick, n_ticks - 1)->time
                     : get_memory_source (snapshot)->origin;
}

guint32
tl_snapshot_count_memory_events_before (const TlSnapshot *snapshot, TlTime time)
{
  guint32 tick = tl_rows_count_below (snapshot->memory_clock, offsetof (TlMemoryTick, time), time);

  if (time <= get_memory_source (snapshot)->origin)
    return 0;

  return tick < snapshot->memory_clock.len
             ? tl_rows_get (snapshot->memory_clock, TlMemoryTick, tick)->first_event
             : snapshot->n_memory_events;
}

/* Blocks are in the order of their allocation. */
guint32
tl_snapshot_count_blocks_before (const TlSnapshot *snapshot, guint64 event)
{
  guint32 low = 0;

  for (guint32 high = snapshot->blocks.len; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (tl_snapshot_get_block (snapshot, middle)->alloc_event < event)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

gint64
tl_snapshot_get_memory_resolution (const TlSnapshot *snapshot)
{
  TlRows clock = snapshot->memory_clock;

  return clock.len > 0
             ? (get_memory_source (snapshot)->last - tl_rows_get (clock, TlMemoryTick, 0)->time) / clock.len
             : 0;
}
