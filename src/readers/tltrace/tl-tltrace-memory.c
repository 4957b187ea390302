/* Allocations and frees. They have no times of their own, and take that of the last timed record before them.
 */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-code.h"
#include "readers/tltrace/tl-tltrace-records.h"

static const TlAnomaly unknown_address = {
  "free-without-allocation", TL_SEVERITY_NOTE,
  N_ ("Blocks are freed or changed that were not allocated in the trace")
};
static const TlAnomaly allocated_twice = {
  "allocation-without-free", TL_SEVERITY_NOTE,
  N_ ("Addresses are allocated again while still in use, which ends the older block")
};

void
tl_tltrace_tick (TlTltrace *self)
{
  TlTrace *trace = self->trace;

  if (trace->memory_clock.len > 0 && self->memory_time <= tl_trace_get_memory_time (trace))
    return;
  tl_gauges_end_tick (self->changed, trace);
  self->memory_time = CLAMP (self->memory_time, trace->first, trace->last + 1);
  tl_trace_reach (trace, self->memory_time);
  tl_trace_add_row (trace, &tl_memory_clock_table,
                    &(TlMemoryTick){ self->memory_time, trace->n_memory_events });
}

static guint64
read_address (TlTltrace *self, TlCursor *record)
{
  return self->last_address += tl_tltrace_read_signed (record);
}

static void
end_block (TlTltrace *self, const TlTltraceThread *thread, guint32 number)
{
  TlBlock *block = tl_vector_at (&self->trace->blocks, number - 1);

  thread->process->live_bytes -= block->size;
  if (G_LIKELY (!thread->process->has_exited))
    tl_gauge_release (&self->heap, self->changed, block->size);
  block->free_thread = thread->user.thread;
  atomic_store_explicit (&block->free_event, self->trace->n_memory_events++, memory_order_release);
}

void
tl_tltrace_read_allocation (TlTltrace *self, TlCursor *record)
{
  guint64 address = read_address (self, record);
  guint64 size = tl_cursor_leb (record) & TL_MAX_BLOCK_SIZE;
  guint32 stack = tl_tltrace_read_stack (self, record), previous;
  TlTltraceThread *thread = self->thread;
  TlTrace *trace = self->trace;

  if (!tl_tltrace_takes (self, record))
    return;
  if (G_UNLIKELY (self->heap.name == 0))
    self->heap.name = tl_trace_add_name (trace, "System memory");
  if (G_UNLIKELY (thread->block_context == 0))
    thread->block_context = tl_trace_intern_row (
        trace, &tl_block_contexts_table,
        &(TlBlockContext){ thread->user.thread, thread->metadata, .heap = self->heap.name });
  tl_tltrace_tick (self);

  if (G_UNLIKELY ((previous = tl_id_map_insert (&thread->process->blocks, address, trace->blocks.len + 1))
                  != 0))
    {
      tl_trace_report (trace, &allocated_twice);
      end_block (self, thread, previous);
    }
  thread->process->live_bytes += size;
  if (G_LIKELY (!thread->process->has_exited))
    tl_gauge_add (&self->heap, self->changed, (gint64) size);
  *tl_vector_add (&trace->blocks, TlBlock) =
      (TlBlock){ .address = address,
                 .size = size,
                 .context = thread->block_context,
                 .alloc_event = trace->n_memory_events++,
                 .free_event = TL_NEVER_FREED,
                 .callstack = tl_trace_intern_callstack (trace, stack) };
}

/* A child of a fork may free its copies of the parent's blocks, which stay the parent's. */
void
tl_tltrace_read_free (TlTltrace *self, TlCursor *record)
{
  guint64 address = read_address (self, record);
  guint32 number;

  if (!tl_tltrace_takes (self, record))
    return;
  if ((number = tl_id_map_remove (&self->thread->process->blocks, address)) != 0)
    {
      tl_tltrace_tick (self);
      end_block (self, self->thread, number);
    }
  else if (!self->thread->process->has_parents_blocks)
    tl_trace_report (self->trace, &unknown_address);
}

/* An exec gives all memory back. */
void
tl_tltrace_free_all (TlTltrace *self, const TlTltraceThread *thread)
{
  TlIdMap *blocks = &thread->process->blocks;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, blocks->size);
  gsize count = 0;

  for (gsize i = 0; i < blocks->capacity; i++)
    if (blocks->slots[i].id != 0)
      order[count++] = (TlSortItem){ blocks->slots[i].id };
  tl_sort (order, count);
  if (count > 0)
    tl_tltrace_tick (self);
  for (gsize i = 0; i < count; i++)
    end_block (self, thread, order[i].key);
  tl_id_map_clear (blocks);
  *blocks = (TlIdMap){ 0 };
  thread->process->has_parents_blocks = FALSE;
}
