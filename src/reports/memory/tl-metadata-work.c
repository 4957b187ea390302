#include "reports/memory/tl-metadata-work.h"

#include "base/system/tl-pages.h"
#include "query/tl-row-cursor.h"
#include "reports/files/tl-file-scan.h"
#include "reports/memory/tl-block-selection.h"

static void
count_blocks (const TlRun *run, TlMetadataWork *by_stack)
{
  const TlSnapshot *snapshot = run->snapshot;
  guint32 first_event = tl_snapshot_count_memory_events_before (snapshot, run->when.range.from);
  guint32 end_event = tl_snapshot_count_memory_events_before (snapshot, run->when.range.to);

  for (guint32 i = 0; i < snapshot->blocks.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);
      const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);
      TlMetadataWork *work = &by_stack[context->metadata];

      if (block->alloc_event >= first_event && block->alloc_event < end_event && !block->backs_heap
          && run->threads[context->thread] && tl_run_takes_memory_event (run, block->alloc_event)
          && tl_filters_take_metadata (&run->filters, context->metadata)
          && tl_filters_take_callstack (&run->filters, snapshot, block->callstack))
        {
          work->allocations++;
          work->bytes += block->size;
          work->live_bytes += tl_block_get_free_event (block, snapshot) >= end_event ? block->size : 0;
        }
    }
}

static void
count_file_ops (const TlRun *run, TlMetadataWork *by_stack)
{
  for (TlRowCursor ops = tl_row_cursor_begin (run, &tl_file_ops_table); tl_row_cursor_next (&ops);)
    {
      const TlFileOp *op = ops.row;
      TlFileOutcome outcome = tl_file_op_get_outcome (op, run->snapshot);
      TlMetadataWork *work = &by_stack[op->metadata];

      if (!tl_file_op_passes_filters (op, run))
        continue;

      work->file_ops++;
      work->read_bytes += op->kind == TL_FILE_READ ? outcome.transferred : 0;
      if (outcome.finished && !tl_file_op_ran_in_background (op, run->snapshot))
        work->file_time += outcome.end - op->start;
    }
}

TlMetadataWork *
tl_run_count_metadata_work (const TlRun *run)
{
  TlMetadataWork *by_stack = tl_pages_new (TlMetadataWork, run->snapshot->metadata_stacks.len);

  count_blocks (run, by_stack);
  count_file_ops (run, by_stack);
  return by_stack;
}

void
tl_metadata_work_add (TlMetadataWork *self, const TlMetadataWork *other)
{
  self->allocations += other->allocations;
  self->bytes += other->bytes;
  self->live_bytes += other->live_bytes;
  self->file_ops += other->file_ops;
  self->read_bytes += other->read_bytes;
  self->file_time = (gint64) ((guint64) self->file_time + other->file_time);
}

void
tl_run_omit_unrecorded_work (const TlRun *run)
{
  static const char *const of_blocks[] = { "allocations", "bytes", "live_bytes" };
  static const char *const of_files[] = { "file_ops", "read_bytes", "file_ns" };

  for (gsize i = 0; i < G_N_ELEMENTS (of_blocks); i++)
    {
      if (!tl_snapshot_has_blocks (run->snapshot))
        tl_table_omit_column (run->table, of_blocks[i]);
      if (!tl_snapshot_has_file_ops (run->snapshot))
        tl_table_omit_column (run->table, of_files[i]);
    }
}
