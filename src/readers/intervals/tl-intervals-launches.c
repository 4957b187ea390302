/* Finds the call that launched each GPU operation, by their correlation id.
 *
 * Each process counts its ids from 1, so a file that merges several ranks has every id once for each. Such a
 * file lists the ranks in one order, whether it is sorted by rank or by time. So the nth call with an id goes
 * with the nth GPU that has it, or else with the nth operation. */

#include "base/system/tl-pages.h"
#include "readers/intervals/tl-intervals-private.h"

/* The calls and the operations that have one correlation id, in the order of the file. */
typedef struct
{
  const TlSortItem *calls;
  guint32 n_calls;
  const TlSortItem *ops;
  guint32 n_ops;
} Namesakes;

static TlSortItem *
order_by_correlation (const TlVector *rows, gsize offset)
{
  TlSortItem *order = tl_pages_new (TlSortItem, rows->len);

  for (guint32 i = 0; i < rows->len; i++)
    order[i] = (TlSortItem){ G_STRUCT_MEMBER (guint64, tl_vector_at (rows, i), offset), i };
  tl_sort (order, rows->len);
  return order;
}

static TlTime
get_call_start (const TlIntervals *self, const Namesakes *group, guint32 index)
{
  return tl_vector_row (&self->calls, TlStagedCall, group->calls[index].row)->start;
}

static guint64
get_call_process (const TlIntervals *self, guint32 row)
{
  return tl_intervals_get_state (self, tl_vector_row (&self->calls, TlStagedCall, row)->stage)->key.process;
}

static guint64
get_device (const TlIntervals *self, const TlLinkedOp *linked)
{
  return tl_intervals_get_state (self, linked->op.queue)->key.id;
}

/* The call that started last before @time, or else the first. */
static guint32
find_latest_before (const TlIntervals *self, const Namesakes *group, const TlSortItem *by_start, TlTime time)
{
  guint32 low = 0, high = group->n_calls;

  while (high - low > 1)
    {
      guint32 middle = low + (high - low) / 2;

      *(get_call_start (self, group, by_start[middle].row) <= time ? &low : &high) = middle;
    }
  return by_start[low].row;
}

static gboolean
has_several_processes (const TlIntervals *self, const Namesakes *group)
{
  for (guint32 i = 1; i < group->n_calls; i++)
    if (get_call_process (self, group->calls[i].row) != get_call_process (self, group->calls[0].row))
      return TRUE;
  return FALSE;
}

static void
share_out (TlIntervals *self, const Namesakes *group)
{
  g_autofree TlSortItem *by_start = g_new (TlSortItem, group->n_calls);
  g_auto (TlIdMap) devices = { 0 }; /* to their position plus one */

  for (guint32 i = 0; i < group->n_calls; i++)
    by_start[i] = (TlSortItem){ tl_sort_key_from_int (get_call_start (self, group, i)), i };
  tl_sort (by_start, group->n_calls);
  for (guint32 i = 0; i < group->n_ops; i++)
    {
      guint64 device = get_device (self, tl_vector_at (&self->ops, group->ops[i].row));

      if (tl_id_map_lookup (&devices, device) == 0)
        tl_id_map_insert (&devices, device, devices.size + 1);
    }

  for (guint32 i = 0; i < group->n_ops; i++)
    {
      TlLinkedOp *linked = tl_vector_at (&self->ops, group->ops[i].row);
      guint32 call = group->n_calls;

      if (devices.size == group->n_calls)
        call = tl_id_map_lookup (&devices, get_device (self, linked)) - 1;
      else if (group->n_ops == group->n_calls)
        call = i;
      if (call == group->n_calls || get_call_start (self, group, call) > linked->op.interval.start)
        call = find_latest_before (self, group, by_start, linked->op.interval.start);
      linked->call = group->calls[call].row + 1;
    }
}

/* Within one process, the last call with an id is the launch: calls are written as they end, so it is the
 * outermost. */
static void
match (TlIntervals *self, const Namesakes *group)
{
  if (has_several_processes (self, group))
    share_out (self, group);
  else
    for (guint32 i = 0; group->n_calls > 0 && i < group->n_ops; i++)
      tl_vector_row (&self->ops, TlLinkedOp, group->ops[i].row)->call =
          group->calls[group->n_calls - 1].row + 1;
}

/* An operation that names no process belongs to that of its call, or else to one that used the same queue. */
static void
assign_process (TlIntervals *self, TlLinkedOp *linked)
{
  const TlStageState *queue = tl_intervals_get_state (self, linked->op.queue);
  TlStageKey key = queue->key;
  TlStage moved;

  key.process = linked->call != 0 ? get_call_process (self, linked->call - 1) : queue->launcher;
  if (queue->key.process != TL_UNKNOWN_ID || key.process == TL_UNKNOWN_ID
      || key.process == tl_intervals_get_process (self, queue)
      || (moved = tl_intervals_get_stage (self, key)) == 0)
    return;
  tl_intervals_name_track (self, moved, queue->name);
  linked->op.queue = moved;
}

void
tl_intervals_find_launches (TlIntervals *self)
{
  tl_autopages TlSortItem *calls = order_by_correlation (&self->calls, offsetof (TlStagedCall, correlation));
  tl_autopages TlSortItem *ops = order_by_correlation (&self->ops, offsetof (TlStagedOp, correlation));

  for (guint32 call = 0, op = 0; op < self->ops.len;)
    {
      guint64 correlation = ops[op].key;
      Namesakes group = { .ops = ops + op };

      for (; op < self->ops.len && ops[op].key == correlation; op++)
        group.n_ops++;
      while (call < self->calls.len && calls[call].key < correlation)
        call++;
      for (group.calls = calls + call; call < self->calls.len && calls[call].key == correlation; call++)
        group.n_calls++;
      match (self, &group);
    }

  for (guint32 i = 0; i < self->ops.len; i++)
    {
      const TlLinkedOp *linked = tl_vector_at (&self->ops, i);

      if (linked->call != 0)
        tl_intervals_get_state (self, linked->op.queue)->launcher = get_call_process (self, linked->call - 1);
    }
  for (guint32 i = 0; i < self->ops.len; i++)
    assign_process (self, tl_vector_at (&self->ops, i));
}
