#include "reports/memory/tl-memory-peak.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-units.h"

/* A process that has ended holds no memory, although its leaks are never freed. */
static guint32 *
list_process_ends (const TlSnapshot *snapshot)
{
  guint32 *ends = tl_pages_new (guint32, snapshot->block_contexts.len);

  for (guint32 i = 1; i < snapshot->block_contexts.len; i++)
    {
      const TlProcess *process =
          tl_snapshot_get_thread_process (snapshot, tl_snapshot_get_block_context (snapshot, i)->thread);

      ends[i] = process->exit_kind != TL_EXIT_UNKNOWN
                    ? tl_snapshot_count_memory_events_before (snapshot, process->end + 1)
                    : snapshot->n_memory_events;
    }
  return ends;
}

void
tl_block_selection_take_peak (TlBlockSelection *self)
{
  const TlRun *run = self->run;
  const TlSnapshot *snapshot = run->snapshot;
  tl_autopages guint32 *process_ends = list_process_ends (snapshot);
  tl_autopages guint64 *changes = tl_pages_new (guint64, (gsize) snapshot->n_memory_events + 1);
  guint32 first = tl_snapshot_count_memory_events_before (snapshot, run->when.range.from), peak = first;
  guint32 end = tl_snapshot_count_memory_events_before (snapshot, run->when.range.to);
  g_autofree char *size = NULL;
  g_autofree char *time = NULL;
  guint64 bytes = 0, most = 0;

  for (guint32 i = 0; i < snapshot->blocks.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);

      if (self->contexts[block->context] != TL_CONTEXT_TAKEN || block->backs_heap
          || block->alloc_event >= process_ends[block->context])
        continue;
      changes[block->alloc_event] += block->size;
      changes[MIN (tl_block_get_free_event (block, snapshot), process_ends[block->context])] -= block->size;
    }

  /* `peak` counts the events that had happened by then. */
  for (guint32 n_events = 0; n_events <= end; bytes += changes[n_events++])
    if (n_events >= first && bytes > most)
      {
        most = bytes;
        peak = n_events;
      }

  for (guint32 i = 1; i < snapshot->block_contexts.len; i++)
    if (process_ends[i] < peak)
      self->contexts[i] = TL_CONTEXT_LEFT_OUT;
  self->allocated[0] = (TlEventRange){ 0, peak };
  self->freed[0] = (TlEventRange){ peak, (guint64) TL_NEVER_FREED + 1 - peak };
  self->first_block = 0;
  self->end_block = tl_snapshot_count_blocks_before (snapshot, peak);

  size = tl_format_bytes (most);
  time = tl_format_time (peak > 0 ? tl_snapshot_get_memory_time (snapshot, peak - 1) - snapshot->origin : 0,
                         1000000);
  tl_table_add_remark (run->table, _ ("The peak is %s, at %s."), size, time);
}
