#include "model/tl-memory.h"

G_STATIC_ASSERT (sizeof (TlBlock) == 40);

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
                     : snapshot->origin;
}

guint32
tl_snapshot_count_memory_events_before (const TlSnapshot *snapshot, TlTime time)
{
  guint32 tick = tl_rows_count_below (snapshot->memory_clock, offsetof (TlMemoryTick, time), time);

  if (time <= snapshot->origin)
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

  return clock.len > 0 ? (snapshot->last - tl_rows_get (clock, TlMemoryTick, 0)->time) / clock.len : 0;
}
