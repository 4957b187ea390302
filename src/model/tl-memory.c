#include "model/tl-memory.h"

G_STATIC_ASSERT (sizeof (TlBlock) == 40);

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
