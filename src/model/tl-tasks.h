/* Tasks: units of work that are launched on one thread, wait for other tasks, and run on any thread. */

#pragma once

#include "model/tl-links.h"

G_BEGIN_DECLS

/* What many tasks have in common, interned. There must be no padding here. */
typedef struct
{
  TlText name;
  guint32 thread; /* these two may be TL_ANY_THREAD */
  guint32 launcher;
} TlTaskContext;

/* A row is added once its task has finished, or else at the end of the trace. A stage that was not recorded
 * is TL_TIME_OPEN. A task that only signals has `finished` alone, and `thread` is the one that signalled. */
typedef struct
{
  TlTime launched;
  TlTime scheduled;
  TlTime started;
  TlTime finished;
  guint64 id;
  guint32 context;
  _Atomic guint32 last_edge; /* at either end; it may be newer than a snapshot */
} TlTask;

/* `before` must complete before `after` starts or, if it is nested, before `after` completes. */
typedef struct
{
  guint32 before;
  guint32 after;
  guint32 earlier_edges[2]; /* of `before`, and of `after` */
  gboolean is_nested;
} TlTaskEdge;

extern const TlTrackType tl_task_track_type;

/* A slice is a wait of the track's thread, and its item is the awaited task that completed last. */
extern const TlTrackType tl_task_wait_track_type;

void tl_trace_add_task_edge (TlTrace *trace, guint32 before, guint32 after, gboolean is_nested);

static inline const TlTask *
tl_snapshot_get_task (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->tasks, TlTask, row);
}

static inline const TlTaskContext *
tl_task_get_context (const TlTask *task, const TlSnapshot *snapshot)
{
  return tl_rows_get (snapshot->task_contexts, TlTaskContext, task->context);
}

static inline gboolean
tl_task_has_run (const TlTask *task)
{
  return task->started != TL_TIME_OPEN && task->finished != TL_TIME_OPEN;
}

/* 0 if a stage is missing. */
static inline gint64
tl_task_get_run_time (const TlTask *task)
{
  return tl_task_has_run (task) ? task->finished - task->started : 0;
}

static inline gboolean
tl_task_was_queued (const TlTask *task)
{
  return task->scheduled != TL_TIME_OPEN && task->started != TL_TIME_OPEN;
}

/* The thread that queues a task may record that after another has started it. */
static inline gint64
tl_task_get_queue_time (const TlTask *task)
{
  return MAX (task->started - task->scheduled, 0);
}

/* The task's slice or, for a signal, the scope that gave it. The track is TL_NO_TRACK if there is neither. */
TlInstance tl_instance_for_task (const TlSnapshot *snapshot, guint32 row);

typedef enum
{
  TL_TASK_PREREQUISITES,
  TL_TASK_SUBSEQUENTS,
  TL_TASK_NESTED,
} TlTaskRelation;

/* Goes through the tasks that are related to one, the last recorded first. */
typedef struct
{
  const TlSnapshot *snapshot;
  guint32 task;
  TlTaskRelation relation;
  guint32 edge;
} TlTaskIter;

TlTaskIter tl_task_iter_begin (const TlSnapshot *snapshot, guint32 task, TlTaskRelation relation);
gboolean tl_task_iter_next (TlTaskIter *self, guint32 *other);

/* The related task that finished last, or TL_NO_ROW. */
guint32 tl_task_find_last (const TlSnapshot *snapshot, guint32 task, TlTaskRelation relation);

/* The task that kept a waiting scope of @thread waiting, or TL_NO_ROW. It looks past tasks that only join
 * others. */
guint32 tl_task_find_awaited (const TlSnapshot *snapshot, guint32 thread, TlRange wait);

/* The same for the longest recorded wait of @thread within @range. */
guint32 tl_task_find_most_awaited (const TlSnapshot *snapshot, guint32 thread, TlRange range);

/* Appends the arrows of a task: from where it was launched, to and from its neighbours, and along its
 * critical path. */
void tl_task_append_links (const TlSnapshot *snapshot, guint32 task, GArray *links);

G_END_DECLS
