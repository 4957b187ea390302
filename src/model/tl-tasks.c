#include "model/tl-tasks.h"

#include <glib/gi18n.h>

#include "model/tl-critical-path.h"

/* Ends the search for the awaited task in a graph that has a cycle. */
#define MOST_HOPS 64

static const TlFieldInfo context_fields[] = {
  TL_FIELD (TlTaskContext, name, TL_TYPE_TEXT),
  TL_FIELD (TlTaskContext, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlTaskContext, launcher, TL_TYPE_ROW, &tl_threads_table),
  { NULL },
};

static const TlFieldInfo task_fields[] = {
  TL_FIELD (TlTask, launched, TL_TYPE_TIME),
  TL_FIELD (TlTask, scheduled, TL_TYPE_TIME),
  TL_FIELD (TlTask, started, TL_TYPE_TIME),
  TL_FIELD (TlTask, finished, TL_TYPE_TIME),
  TL_FIELD (TlTask, id, TL_TYPE_NUMBER),
  TL_FIELD (TlTask, context, TL_TYPE_ROW, &tl_task_contexts_table),
  TL_FIELD (TlTask, last_edge, TL_TYPE_ROW, &tl_task_edges_table),
  { NULL },
};

static const TlFieldInfo edge_fields[] = {
  TL_FIELD (TlTaskEdge, before, TL_TYPE_ROW, &tl_tasks_table),
  TL_FIELD (TlTaskEdge, after, TL_TYPE_ROW, &tl_tasks_table),
  TL_FIELD (TlTaskEdge, earlier_edges[0], TL_TYPE_ROW, &tl_task_edges_table),
  TL_FIELD (TlTaskEdge, earlier_edges[1], TL_TYPE_ROW, &tl_task_edges_table),
  TL_FIELD (TlTaskEdge, is_nested, TL_TYPE_BOOLEAN),
  { NULL },
};

const TlTableInfo tl_task_contexts_table = { TL_TABLE (task_contexts, TlTaskContext), context_fields,
                                             .has_none_row = TRUE };
const TlTableInfo tl_tasks_table = { TL_TABLE (tasks, TlTask), task_fields };
const TlTableInfo tl_task_edges_table = { TL_TABLE (task_edges, TlTaskEdge), edge_fields,
                                          .has_none_row = TRUE };

static TlSliceLook
get_task_look (const TlSnapshot *snapshot, guint32 row)
{
  return (TlSliceLook){ tl_snapshot_get_text (
      snapshot, tl_task_get_context (tl_snapshot_get_task (snapshot, row), snapshot)->name) };
}

static char *
dup_task_name (const TlSnapshot *snapshot, guint32 row)
{
  const char *name = get_task_look (snapshot, row).shared_name;

  return name != NULL ? g_strdup (name)
                      : g_strdup_printf ("Task %" G_GUINT64_FORMAT, tl_snapshot_get_task (snapshot, row)->id);
}

static TlSliceLook
get_wait_look (const TlSnapshot *snapshot, guint32 row)
{
  return (TlSliceLook){ get_task_look (snapshot, row).shared_name, .is_wait = TRUE };
}

static char *
dup_wait_name (const TlSnapshot *snapshot, guint32 row)
{
  g_autofree char *task = dup_task_name (snapshot, row);

  return g_strdup_printf (_ ("Wait for %s"), task);
}

const TlTrackType tl_task_track_type = { N_ ("Tasks"),
                                         N_ ("Task"),
                                         TL_LAYOUT_PACKED,
                                         &tl_tasks_table,
                                         .dup_name = dup_task_name,
                                         .get_look = get_task_look };
const TlTrackType tl_task_wait_track_type = { N_ ("Task Waits"),         N_ ("Wait"),
                                              TL_LAYOUT_PACKED,          &tl_tasks_table,
                                              .dup_name = dup_wait_name, .get_look = get_wait_look };

void
tl_trace_add_task_edge (TlTrace *trace, guint32 before, guint32 after, gboolean is_nested)
{
  TlTask *first = tl_vector_at (&trace->tasks, before), *second = tl_vector_at (&trace->tasks, after);
  guint32 edge;

  g_assert (before != after && MAX (before, after) < trace->tasks.len);

  edge =
      tl_trace_add_row (trace, &tl_task_edges_table,
                        &(TlTaskEdge){ before, after, { first->last_edge, second->last_edge }, is_nested });
  atomic_store_explicit (&first->last_edge, edge, memory_order_release);
  atomic_store_explicit (&second->last_edge, edge, memory_order_release);
}

TlInstance
tl_instance_for_task (const TlSnapshot *snapshot, guint32 row)
{
  const TlTask *task = tl_snapshot_get_task (snapshot, row);
  guint32 thread = tl_task_get_context (task, snapshot)->thread;

  if (task->started != TL_TIME_OPEN && thread != TL_ANY_THREAD)
    return (TlInstance){ task->started, row, snapshot->thread_tracks[thread].tasks };

  return tl_instance_for_scope_at (snapshot, task->finished != TL_TIME_OPEN ? thread : TL_ANY_THREAD,
                                   task->finished);
}

TlTaskIter
tl_task_iter_begin (const TlSnapshot *snapshot, guint32 task, TlTaskRelation relation)
{
  return (TlTaskIter){ snapshot, task, relation, tl_snapshot_get_task (snapshot, task)->last_edge };
}

gboolean
tl_task_iter_next (TlTaskIter *self, guint32 *other)
{
  while (self->edge != 0)
    {
      const TlTaskEdge *edge = tl_rows_get (self->snapshot->task_edges, TlTaskEdge, self->edge);
      gboolean is_known = self->edge < self->snapshot->task_edges.len, is_after = edge->after == self->task;

      self->edge = edge->earlier_edges[is_after];
      *other = is_after ? edge->before : edge->after;
      if (is_known && is_after == (self->relation != TL_TASK_SUBSEQUENTS)
          && edge->is_nested == (self->relation == TL_TASK_NESTED))
        return TRUE;
    }

  return FALSE;
}

guint32
tl_task_find_last (const TlSnapshot *snapshot, guint32 task, TlTaskRelation relation)
{
  TlTaskIter iter = tl_task_iter_begin (snapshot, task, relation);
  guint32 last = TL_NO_ROW, other;
  TlTime latest = TL_TIME_MIN;

  while (tl_task_iter_next (&iter, &other))
    if (tl_snapshot_get_task (snapshot, other)->finished != TL_TIME_OPEN
        && tl_snapshot_get_task (snapshot, other)->finished >= latest)
      {
        latest = tl_snapshot_get_task (snapshot, other)->finished;
        last = other;
      }

  return last;
}

/* A task completes with its last nested task, and one that has no work of its own with its last prerequisite.
 */
static guint32
find_holder (const TlSnapshot *snapshot, guint32 task, TlRange wait)
{
  for (guint hop = 0; hop < MOST_HOPS; hop++)
    {
      const TlTask *row = tl_snapshot_get_task (snapshot, task);
      guint32 next = tl_task_find_last (snapshot, task, TL_TASK_NESTED);

      if (next == TL_NO_ROW || tl_snapshot_get_task (snapshot, next)->finished <= row->finished)
        next = tl_task_get_run_time (row) == 0 ? tl_task_find_last (snapshot, task, TL_TASK_PREREQUISITES)
                                               : TL_NO_ROW;
      if (next == TL_NO_ROW || tl_snapshot_get_task (snapshot, next)->finished <= wait.from)
        break;
      task = next;
    }

  return task;
}

/* The engine's scope lies just inside the recorded wait, and a caller's scope just outside. */
guint32
tl_task_find_awaited (const TlSnapshot *snapshot, guint32 thread, TlRange wait)
{
  guint32 index = snapshot->thread_tracks[thread].task_waits;
  const TlTrackView *track = index != TL_NO_TRACK ? tl_snapshot_get_track (snapshot, index) : NULL;
  guint32 awaited = TL_NO_ROW;
  double best_fit = 0.5;

  for (guint lane = 0; track != NULL && lane < track->n_lanes; lane++)
    {
      const TlLaneView *view = &track->lanes[lane];
      TlSlice slice =
          tl_lane_view_get (view, tl_lane_view_seek (view, wait.from + (wait.to - wait.from) / 2));
      double fit = slice.start < wait.to
                       ? (double) tl_range_clip (wait, slice.start, slice.end)
                             / (double) MAX (MAX (wait.to - wait.from, slice.end - slice.start), 1)
                       : 0;

      if (fit >= best_fit)
        {
          best_fit = fit;
          awaited = tl_slice_get_item (&slice);
        }
    }

  return awaited != TL_NO_ROW ? find_holder (snapshot, awaited, wait) : TL_NO_ROW;
}

guint32
tl_task_find_most_awaited (const TlSnapshot *snapshot, guint32 thread, TlRange range)
{
  guint32 index = thread != TL_ANY_THREAD ? snapshot->thread_tracks[thread].task_waits : TL_NO_TRACK;
  TlSlice longest = index != TL_NO_TRACK
                        ? tl_track_view_find_longest (tl_snapshot_get_track (snapshot, index), range)
                        : (TlSlice){ 0 };

  return longest.end > longest.start
             ? find_holder (snapshot, tl_slice_get_item (&longest), (TlRange){ longest.start, longest.end })
             : TL_NO_ROW;
}

static void
append_link (GArray *links, TlInstance from, TlInstance to)
{
  if (from.track != TL_NO_TRACK && to.track != TL_NO_TRACK && links->len < TL_MAX_LINKS)
    g_array_append_vals (links, &(TlLink){ from, to }, 1);
}

void
tl_task_append_links (const TlSnapshot *snapshot, guint32 task, GArray *links)
{
  const TlTask *row = tl_snapshot_get_task (snapshot, task);
  TlInstance own = tl_instance_for_task (snapshot, task);
  g_auto (TlCriticalPath) path = tl_critical_path_find (snapshot, task, TL_CRITICAL_PATH_QUICKLY, NULL);
  guint32 other;

  /* The first arrow is the one that a jump follows, so it comes from what the task waited for most. */
  for (guint i = path.position; i > 0; i--)
    append_link (links, tl_instance_for_task (snapshot, g_array_index (path.tasks, guint32, i - 1)),
                 tl_instance_for_task (snapshot, g_array_index (path.tasks, guint32, i)));
  if (row->launched != TL_TIME_OPEN)
    append_link (
        links,
        tl_instance_for_scope_at (snapshot, tl_task_get_context (row, snapshot)->launcher, row->launched),
        own);
  for (TlTaskRelation relation = TL_TASK_PREREQUISITES; relation <= TL_TASK_NESTED; relation++)
    for (TlTaskIter iter = tl_task_iter_begin (snapshot, task, relation);
         links->len < TL_MAX_LINKS && tl_task_iter_next (&iter, &other);)
      if (relation == TL_TASK_PREREQUISITES)
        append_link (links, tl_instance_for_task (snapshot, other), own);
      else
        append_link (links, own, tl_instance_for_task (snapshot, other));
  for (guint i = path.position + 2; i < path.tasks->len; i++)
    append_link (links, tl_instance_for_task (snapshot, g_array_index (path.tasks, guint32, i - 1)),
                 tl_instance_for_task (snapshot, g_array_index (path.tasks, guint32, i)));
}
