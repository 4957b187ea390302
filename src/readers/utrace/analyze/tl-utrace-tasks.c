/* Tasks. Any event can be the first of its task, and any stage can be missing. A task stays here until it has
 * finished, so that its row never changes. */

#include <glib/gi18n.h>

#include "model/tl-tasks.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

#define FEWEST_SWEPT_EDGES 1024

static const TlAnomaly stray_stage = {
  "task-stage-without-start", TL_SEVERITY_NOTE,
  N_ ("Tasks finish or start twice, or finish without having started in the trace")
};
static const TlAnomaly stray_wait = { "task-wait-without-begin", TL_SEVERITY_NOTE,
                                      N_ ("Waits for tasks end that did not begin in the trace") };
static const TlAnomaly unknown_cause = {
  "task-wait-without-cause", TL_SEVERITY_NOTE,
  N_ ("Waits for tasks are left out, because they do not end or none of their tasks finishes in the trace")
};
static const TlAnomaly bad_edge = {
  "invalid-task-dependency", TL_SEVERITY_NOTE,
  N_ ("Dependencies are left out, because a task depends on itself or on an invalid task")
};

typedef struct _Task Task;
struct _Task
{
  TlTask stages;
  TlTaskContext context;
  TlTime completed;
  guint32 row;     /* or TL_NO_ROW until it has finished */
  guint32 number;  /* in `tasks`, from 1 */
  guint32 n_users; /* the map of ids, edges and waits; 0 in a free entry */
  guint32 lane;
  gboolean is_running;
  Task *next_free;
};

typedef struct
{
  Task *before;
  Task *after;
  gboolean is_nested;
} Edge;

typedef struct
{
  TlTime start;
  guint first_task; /* in the thread's `awaited` */
} Wait;

/* A waiting thread runs other tasks, so both tasks and waits nest. */
typedef struct
{
  TlTrack *task_track;
  TlTrack *wait_track;
  guint n_running;
  GArray *waits;
  GPtrArray *awaited;
} Thread;

typedef struct
{
  TlUtraceSession *session;
  TlVector tasks;
  Task *free_tasks;
  TlIdMap by_id;
  TlVector threads; /* by row */
  GArray *edges;    /* those that wait for a row at either end */
  guint sweep_size;
} Tasks;

static Thread *
get_thread (Tasks *self, guint32 index)
{
  while (G_UNLIKELY (self->threads.len <= index))
    tl_vector_append (&self->threads);
  return tl_vector_at (&self->threads, index);
}

static Task *
get_task (Tasks *self, guint64 id)
{
  guint32 number = tl_id_map_lookup (&self->by_id, id);
  Task *task = self->free_tasks;

  if (number != 0)
    return tl_vector_at (&self->tasks, number - 1);

  if (task != NULL)
    self->free_tasks = task->next_free;
  else
    {
      task = tl_vector_append (&self->tasks);
      task->number = self->tasks.len;
    }

  *task = (Task){ .stages = { TL_TIME_OPEN, TL_TIME_OPEN, TL_TIME_OPEN, TL_TIME_OPEN, id },
                  .context = { 0, TL_ANY_THREAD, TL_ANY_THREAD },
                  .completed = TL_TIME_OPEN,
                  .row = TL_NO_ROW,
                  .number = task->number,
                  .n_users = 1 };
  tl_id_map_insert (&self->by_id, id, task->number);
  return task;
}

static Task *
hold (Task *task)
{
  task->n_users++;
  return task;
}

static void
release (Tasks *self, Task *task)
{
  g_assert (task->n_users > 0);

  if (--task->n_users > 0)
    return;

  task->next_free = self->free_tasks;
  self->free_tasks = task;
}

/* The oldest writers have ids of 32 bits. */
static gboolean
is_valid (guint64 id, gsize size)
{
  return id != (size == sizeof (guint32) ? G_MAXUINT32 : G_MAXUINT64);
}

static Task *
read_task (Tasks *self, const TlUtraceEvent *event, TlUtraceKey key)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);
  guint64 id = tl_utrace_uint (event, key);

  return field != NULL && is_valid (id, field->element_size) ? get_task (self, id) : NULL;
}

static TlTime
read_time (Tasks *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_time (self->session, tl_utrace_uint (event, KEY_Timestamp));
}

/* Takes the lane at @index or, if an earlier slice is in the way, any free one. */
static void
add_slice (Tasks *self, TlTrack **track, const TlTrackType *type, guint32 thread, guint index, TlSlice slice)
{
  TlLane *lane;

  if (G_UNLIKELY (*track == NULL))
    *track = tl_trace_add_track (self->session->trace, type, thread);

  lane = tl_track_provide_lane (*track, MIN (index, TL_MAX_DEPTH));
  if (G_UNLIKELY (lane != NULL && tl_lane_get_end (lane) > slice.start))
    lane = tl_track_get_free_lane (*track, slice.start);
  if (lane != NULL)
    tl_lane_append (lane, slice.start, slice.end, slice.item);
}

static void
add_row (Tasks *self, Task *task)
{
  TlTrace *trace = self->session->trace;
  Thread *thread;

  if (task->row != TL_NO_ROW)
    return;

  task->stages.context = tl_trace_intern_row (trace, &tl_task_contexts_table, &task->context);
  *tl_vector_add (&trace->tasks, TlTask) = task->stages;
  task->row = trace->tasks.len - 1;
  if (task->stages.started == TL_TIME_OPEN)
    return;

  thread = get_thread (self, task->context.thread);
  thread->n_running -= task->is_running;
  add_slice (self, &thread->task_track, &tl_task_track_type, task->context.thread,
             task->is_running ? task->lane : thread->n_running,
             (TlSlice){ task->stages.started, MIN (task->stages.finished, trace->last),
                        task->row | (task->stages.finished == TL_TIME_OPEN ? TL_SLICE_UNFINISHED : 0) });
}

static void
sweep_edges (Tasks *self)
{
  guint n_kept = 0;

  for (guint i = 0; i < self->edges->len; i++)
    {
      Edge edge = g_array_index (self->edges, Edge, i);

      if (edge.before->row == TL_NO_ROW || edge.after->row == TL_NO_ROW)
        {
          g_array_index (self->edges, Edge, n_kept++) = edge;
          continue;
        }
      tl_trace_add_task_edge (self->session->trace, edge.before->row, edge.after->row, edge.is_nested);
      release (self, edge.before);
      release (self, edge.after);
    }

  g_array_set_size (self->edges, n_kept);
  self->sweep_size = MAX (2 * n_kept, FEWEST_SWEPT_EDGES);
}

static void
add_edge (Tasks *self, Task *before, Task *after, gboolean is_nested)
{
  if (before == NULL || after == NULL || before == after)
    {
      tl_trace_report (self->session->trace, &bad_edge);
      return;
    }

  g_array_append_vals (self->edges, &(Edge){ hold (before), hold (after), is_nested }, 1);
  if (self->edges->len >= self->sweep_size)
    sweep_edges (self);
}

static void
on_launched (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  TlTime time = read_time (self, event);
  Task *task = read_task (self, event, KEY_TaskId);

  if (task == NULL)
    return;

  task->stages.launched = time;
  task->context.launcher = tl_utrace_session_show_logger (self->session, event);
  task->context.name = tl_utrace_session_get_recurring_text (self->session, event, KEY_DebugName);
}

static void
on_scheduled (gpointer state, const TlUtraceEvent *event)
{
  TlTime time = read_time (state, event);
  Task *task = read_task (state, event, KEY_TaskId);

  if (task != NULL)
    task->stages.scheduled = time;
}

static void
on_started (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  TlTime time = read_time (self, event);
  Task *task = read_task (self, event, KEY_TaskId);

  if (task == NULL)
    return;
  if (task->is_running || task->row != TL_NO_ROW)
    {
      tl_trace_report (self->session->trace, &stray_stage);
      return;
    }

  task->stages.started = time;
  task->stages.scheduled = task->stages.scheduled == TL_TIME_OPEN && task->stages.launched != TL_TIME_OPEN
                               ? time
                               : task->stages.scheduled;
  task->context.thread = tl_utrace_session_show_logger (self->session, event);
  task->is_running = TRUE;
  task->lane = get_thread (self, task->context.thread)->n_running++;
}

/* A task that was launched gets the stages that it lacks at this time, on the thread that launched it. */
static void
finish (Tasks *self, Task *task, const TlUtraceEvent *event, TlTime time)
{
  if (task->row != TL_NO_ROW)
    return;

  if (!task->is_running && task->stages.launched != TL_TIME_OPEN)
    {
      task->stages.scheduled = MIN (task->stages.scheduled, time);
      task->stages.started = time;
      task->context.thread = task->context.launcher;
    }
  else if (!task->is_running)
    task->context.thread = tl_utrace_session_show_logger (self->session, event);

  task->stages.finished = task->is_running ? MAX (time, task->stages.started) : time;
  add_row (self, task);
}

static void
on_finished (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  TlTime time = read_time (self, event);
  Task *task = read_task (self, event, KEY_TaskId);

  if (task == NULL)
    return;

  if (G_UNLIKELY (task->row != TL_NO_ROW || !task->is_running))
    tl_trace_report (self->session->trace, &stray_stage);
  finish (self, task, event, time);
}

static void
on_completed (gpointer state, const TlUtraceEvent *event)
{
  TlTime time = read_time (state, event);
  Task *task = read_task (state, event, KEY_TaskId);

  if (task == NULL)
    return;

  finish (state, task, event, time);
  task->completed = time;
}

/* A task of which nothing else is recorded gets no row. */
static void
on_destroyed (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  TlTime time = read_time (self, event);
  guint32 number = tl_id_map_remove (&self->by_id, tl_utrace_uint (event, KEY_TaskId));
  Task *task = number != 0 ? tl_vector_at (&self->tasks, number - 1) : NULL;

  if (task == NULL)
    return;

  if (task->is_running || task->stages.launched != TL_TIME_OPEN)
    finish (self, task, event, time);
  add_row (self, task);
  release (self, task);
}

static void
on_subsequent_added (gpointer state, const TlUtraceEvent *event)
{
  TlTime time = read_time (state, event);
  Task *before = read_task (state, event, KEY_TaskId), *after = read_task (state, event, KEY_SubsequentId);

  add_edge (state, before, after, after != NULL && after->stages.started < time);
}

static void
on_nested_added (gpointer state, const TlUtraceEvent *event)
{
  Task *outer = read_task (state, event, KEY_TaskId);

  add_edge (state, read_task (state, event, KEY_NestedId), outer, TRUE);
}

static void
on_waiting_started (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  Thread *thread = get_thread (self, tl_utrace_session_show_logger (self->session, event));
  const TlUtraceField *field = tl_utrace_type_find (event->type, KEY_Tasks);
  gsize size = field != NULL && field->element_size == sizeof (guint32) ? sizeof (guint32) : sizeof (guint64);
  TlCursor ids = tl_utrace_bytes (event, KEY_Tasks);

  if (thread->waits == NULL)
    {
      thread->waits = g_array_new (FALSE, FALSE, sizeof (Wait));
      thread->awaited = g_ptr_array_new ();
    }

  g_array_append_vals (thread->waits, &(Wait){ read_time (self, event), thread->awaited->len }, 1);
  while (tl_cursor_left (&ids) >= size)
    {
      guint64 id = tl_cursor_uint (&ids, size);

      if (is_valid (id, size))
        g_ptr_array_add (thread->awaited, hold (get_task (self, id)));
    }
}

static TlTime
get_completion (const Task *task)
{
  return task->completed != TL_TIME_OPEN ? task->completed : task->stages.finished;
}

static void
on_waiting_finished (gpointer state, const TlUtraceEvent *event)
{
  Tasks *self = state;
  guint32 index = tl_utrace_session_show_logger (self->session, event);
  Thread *thread = get_thread (self, index);
  TlTime time = read_time (self, event);
  const Task *last = NULL;
  Wait wait;

  if (thread->waits == NULL || thread->waits->len == 0)
    {
      tl_trace_report (self->session->trace, &stray_wait);
      return;
    }

  wait = g_array_index (thread->waits, Wait, thread->waits->len - 1);
  g_array_set_size (thread->waits, thread->waits->len - 1);
  for (guint i = wait.first_task; i < thread->awaited->len; i++)
    {
      const Task *task = g_ptr_array_index (thread->awaited, i);

      if (task->stages.finished != TL_TIME_OPEN
          && (last == NULL || get_completion (task) > get_completion (last)))
        last = task;
    }

  if (last != NULL)
    add_slice (self, &thread->wait_track, &tl_task_wait_track_type, index, thread->waits->len,
               (TlSlice){ wait.start, time, last->row });
  else if (thread->awaited->len > wait.first_task)
    tl_trace_report (self->session->trace, &unknown_cause);

  while (thread->awaited->len > wait.first_task)
    release (self, g_ptr_array_steal_index (thread->awaited, thread->awaited->len - 1));
}

static void
tasks_flush (gpointer state, gboolean is_final)
{
  Tasks *self = state;

  for (guint32 i = 0; is_final && i < self->tasks.len; i++)
    if (tl_vector_row (&self->tasks, Task, i)->n_users > 0)
      add_row (self, tl_vector_at (&self->tasks, i));
  for (guint32 i = 0; is_final && i < self->threads.len; i++)
    if (get_thread (self, i)->waits != NULL)
      tl_diagnostics_add (&self->session->trace->diagnostics, &unknown_cause,
                          get_thread (self, i)->waits->len);

  /* Sweeping for each snapshot would make the order of the edges depend on the speed of loading. */
  if (is_final)
    sweep_edges (self);
}

static void
tasks_init (gpointer state)
{
  Tasks *self = state;

  self->tasks = TL_VECTOR_INIT (Task);
  self->threads = TL_VECTOR_INIT (Thread);
  self->edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  self->sweep_size = FEWEST_SWEPT_EDGES;
}

static void
tasks_clear (gpointer state)
{
  Tasks *self = state;

  for (guint32 i = 0; i < self->threads.len; i++)
    {
      g_clear_pointer (&get_thread (self, i)->waits, g_array_unref);
      g_clear_pointer (&get_thread (self, i)->awaited, g_ptr_array_unref);
    }
  tl_vector_clear (&self->threads);
  tl_vector_clear (&self->tasks);
  tl_id_map_clear (&self->by_id);
  g_array_unref (self->edges);
}

static const TlUtraceRoute routes[] = {
  { "TaskTrace.Launched", on_launched },
  { "TaskTrace.Scheduled", on_scheduled },
  { "TaskTrace.Started", on_started },
  { "TaskTrace.Finished", on_finished },
  { "TaskTrace.Completed", on_completed },
  { "TaskTrace.Destroyed", on_destroyed },
  { "TaskTrace.SubsequentAdded", on_subsequent_added },
  { "TaskTrace.NestedAdded", on_nested_added },
  { "TaskTrace.WaitingStarted", on_waiting_started },
  { "TaskTrace.WaitingFinished", on_waiting_finished },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_tasks_analyzer = { sizeof (Tasks), routes, .init = tasks_init,
                                                    .flush = tasks_flush, .clear = tasks_clear };
