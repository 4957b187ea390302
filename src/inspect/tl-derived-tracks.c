#include "inspect/tl-derived-tracks.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "model/tl-files.h"
#include "model/tl-gpu.h"
#include "model/tl-samples.h"
#include "query/tl-phases.h"

/* Operations on one file that overlap more deeply than this are drawn shortened. */
#define LANES_PER_FILE 8

/* A thread is idle if it has few slices, which cover little of the trace. */
#define IDLE_SLICES 1000
#define IDLE_SHARE 0.002

typedef struct
{
  const char *path;
  TlLane *lanes[LANES_PER_FILE];
  TlLane *failures;
} File;

static void
append (TlDerivedTracks *self, TlLane **lane, TlTime start, TlTime end, guint32 item)
{
  if (*lane == NULL)
    g_ptr_array_add (self->lanes, *lane = tl_lane_new (&self->arena));
  tl_lane_append (*lane, start, end, item);
}

static TlLaneView
view_lane (TlDerivedTracks *self, const TlLane *lane)
{
  return lane != NULL ? tl_lane_view (lane, 0, &self->arena) : (TlLaneView){ 0 };
}

static gboolean
is_problem (gconstpointer log)
{
  return ((const TlLog *) log)->level >= TL_LOG_FATAL && ((const TlLog *) log)->level <= TL_LOG_WARNING;
}

/* Each of @rows starts with its time. @takes may be NULL. */
static TlLaneView
sort_into_lane (TlDerivedTracks *self, TlRows rows, gboolean (*takes) (gconstpointer row))
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, rows.len);
  TlLane *lane = NULL;
  guint32 count = 0;

  for (guint32 i = 0; i < rows.len; i++)
    if (takes == NULL || takes (tl_vector_at (rows.vector, i)))
      order[count++] = (TlSortItem){ tl_sort_key_from_int (*tl_rows_get (rows, TlTime, i)), i };
  tl_sort (order, count);

  for (guint32 i = 0; i < count; i++)
    {
      TlTime time = *tl_rows_get (rows, TlTime, order[i].row);

      append (self, &lane, time, time, order[i].row);
    }

  return view_lane (self, lane);
}

static File *
find_file (TlVector *files, TlIdMap *by_path, const char *path)
{
  File *file;

  if (files->len >= TL_MAX_FILE_LANES && tl_vector_find (files, by_path, (guintptr) path) == NULL)
    path = NULL;
  file = tl_vector_find_or_add (files, by_path, (guintptr) path, NULL);
  file->path = path;
  return file;
}

static void
view_file (TlDerivedTracks *self, const File *file)
{
  TlLaneView views[LANES_PER_FILE];
  TlFileLanes lanes = { file->path,
                        { &tl_file_track_type, TL_ANY_THREAD },
                        view_lane (self, file->failures) };

  for (; lanes.ops.n_lanes < LANES_PER_FILE && file->lanes[lanes.ops.n_lanes] != NULL; lanes.ops.n_lanes++)
    views[lanes.ops.n_lanes] = view_lane (self, file->lanes[lanes.ops.n_lanes]);
  lanes.ops.lanes = tl_arena_copy (&self->arena, views, lanes.ops.n_lanes * sizeof *views);
  g_array_append_val (self->files, lanes);
}

static void
sort_file_ops (TlDerivedTracks *self, GCancellable *cancellable)
{
  const TlSnapshot *snapshot = self->snapshot;
  tl_autopages TlLane **failures = tl_pages_new (TlLane *, snapshot->threads.len);
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, snapshot->file_ops.len);
  g_auto (TlVector) files = TL_VECTOR_INIT (File);
  g_auto (TlIdMap) by_path = { 0 };

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    order[i] = (TlSortItem){ tl_sort_key_from_int (tl_snapshot_get_file_op (snapshot, i)->start), i };
  tl_sort (order, snapshot->file_ops.len);

  for (guint32 i = 0;
       i < snapshot->file_ops.len && (i % 65536 != 0 || !g_cancellable_is_cancelled (cancellable)); i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, order[i].row);
      TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
      File *file = find_file (&files, &by_path, tl_file_op_get_path (op, snapshot));
      guint lane = 0;

      while (lane + 1 < LANES_PER_FILE && file->lanes[lane] != NULL
             && tl_lane_get_end (file->lanes[lane]) > op->start)
        lane++;
      append (self, &file->lanes[lane], op->start, outcome.end,
              order[i].row | (outcome.finished ? 0 : TL_SLICE_UNFINISHED));

      if (outcome.failed)
        {
          append (self, &file->failures, op->start, op->start, order[i].row);
          append (self, &failures[op->thread], op->start, op->start, order[i].row);
        }
    }

  for (guint32 i = 0; i < files.len; i++)
    view_file (self, tl_vector_at (&files, i));
  for (guint i = 0; i < snapshot->threads.len; i++)
    self->threads[i].failures = view_lane (self, failures[i]);
}

static gboolean
is_idle (const TlSnapshot *snapshot, const TlTrackView *track)
{
  gint64 busy = 0;
  TlLaneIter iter;

  if (track->type == &tl_sample_track_type)
    return tl_snapshot_get_thread (snapshot, track->thread)->is_idle
           || (double) track->n_slices < IDLE_SHARE * snapshot->samples.len;

  if (track->n_slices == 0 || track->n_slices >= IDLE_SLICES)
    return track->n_slices == 0;

  tl_lane_iter_init (&iter, &track->lanes[0], 0);
  for (; tl_lane_iter_get (&iter)->start != TL_TIME_MAX; tl_lane_iter_advance (&iter))
    busy += tl_lane_iter_get (&iter)->end - tl_lane_iter_get (&iter)->start;
  return (double) busy < IDLE_SHARE * (double) (snapshot->last - snapshot->first);
}

/* When no thread is busy, those that did anything are all there is to see. */
static void
find_idle_threads (TlDerivedTracks *self)
{
  const TlSnapshot *snapshot = self->snapshot;
  gboolean any_is_busy = FALSE;

  for (guint i = 0; i < snapshot->threads.len; i++)
    self->threads[i].is_idle = TRUE;

  for (guint pass = 0; pass < 2 && !any_is_busy; pass++)
    for (guint i = 0; i < snapshot->tracks->len; i++)
      {
        const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

        if ((track->type == &tl_scope_track_type || track->type == &tl_sample_track_type)
            && (pass == 0 ? !is_idle (snapshot, track) : track->n_slices > 0))
          {
            self->threads[track->thread].is_idle = FALSE;
            any_is_busy = TRUE;
          }
      }
}

/* A node is always newer than its caller. */
static void
measure_stacks (TlDerivedTracks *self)
{
  const TlSnapshot *snapshot = self->snapshot;
  tl_autopages guint32 *depths = tl_pages_new (guint32, snapshot->stack_nodes.len);

  for (guint32 i = 1; i < snapshot->stack_nodes.len; i++)
    depths[i] = depths[tl_snapshot_get_stack_node (snapshot, i)->caller] + 1;

  for (guint32 i = 0; i < snapshot->samples.len; i++)
    {
      const TlSample *sample = tl_snapshot_get_sample (snapshot, i);
      TlDerivedThread *thread =
          &self->threads[tl_snapshot_get_sample_context (snapshot, sample->context)->thread];

      thread->stack_depth =
          MAX (thread->stack_depth, MIN (depths[tl_sample_get_stack (sample, snapshot)], TL_MAX_CHART_DEPTH));
    }
}

static void
count_activity (TlDerivedTracks *self, const TlLaneView *lane)
{
  TlTime first = self->snapshot->first;
  double bin_width = (double) (self->snapshot->last - first + 1) / TL_ACTIVITY_BINS;

  /* It leaps over empty bins, so a short lane costs no more than its length. */
  for (guint32 done = 0, next; done < tl_lane_view_get_size (lane); done = next)
    {
      double place = (double) (tl_lane_view_get (lane, done).end - first) / bin_width;
      guint bin = (guint) CLAMP (place, 0, TL_ACTIVITY_BINS - 1);

      next = tl_lane_view_seek (lane, first + (gint64) ((bin + 1) * bin_width));
      next = MAX (next, done + 1);
      self->activity[bin] += next - done;
    }
}

static TlCounter *
list_frame_times (const TlSnapshot *snapshot)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  TlCounter *times = tl_counter_new (0, FALSE);

  for (guint32 i = 0; i < snapshot->frames[kind].len; i++)
    {
      TlRange span = tl_snapshot_get_frame_span (snapshot, kind, i);

      tl_counter_append (
          times, (TlCounterValue){ span.from, .integer = span.to != TL_TIME_OPEN ? span.to - span.from : 0 });
    }
  return times;
}

static TlRange
find_play (const TlSnapshot *snapshot)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  g_auto (TlPhases) phases = tl_phases_find (snapshot, kind);

  if (phases.end_play <= phases.first_play)
    return (TlRange){ 0 };

  return (
      TlRange){ tl_snapshot_get_frame_span (snapshot, kind, phases.first_play).from,
                MIN (tl_snapshot_get_frame_span (snapshot, kind, phases.end_play - 1).to, snapshot->last) };
}

static guint32
find_launching_thread (const TlSnapshot *snapshot)
{
  tl_autopages guint32 *counts = tl_pages_new (guint32, snapshot->threads.len);
  guint32 busiest = TL_ANY_THREAD;

  for (guint32 i = 0; i < snapshot->gpu_ops.len; i++)
    {
      guint32 track = tl_snapshot_get_gpu_op (snapshot, i)->launch.track;
      guint32 thread = track != TL_NO_TRACK ? tl_snapshot_get_track (snapshot, track)->thread : TL_ANY_THREAD;

      if (thread != TL_ANY_THREAD && ++counts[thread] > (busiest != TL_ANY_THREAD ? counts[busiest] : 0))
        busiest = thread;
    }

  return busiest;
}

TlDerivedTracks *
tl_derived_tracks_new (TlSnapshot *snapshot, GCancellable *cancellable)
{
  TlDerivedTracks *self = g_new0 (TlDerivedTracks, 1);

  G_STATIC_ASSERT (offsetof (TlMark, time) == 0 && offsetof (TlLog, time) == 0);

  self->snapshot = tl_snapshot_ref (snapshot);
  self->lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_lane_clear);
  self->files = g_array_new (FALSE, FALSE, sizeof (TlFileLanes));
  self->threads = tl_arena_new (&self->arena, TlDerivedThread, snapshot->threads.len);
  self->marks = sort_into_lane (self, snapshot->marks, NULL);
  self->logs = sort_into_lane (self, snapshot->logs, NULL);
  self->log_problems = sort_into_lane (self, snapshot->logs, is_problem);
  sort_file_ops (self, cancellable);
  for (guint i = 0; i < TL_N_FILE_GRAPHS; i++)
    self->file_graphs[i] = tl_file_graph_new (snapshot, i);
  find_idle_threads (self);
  if (tl_snapshot_has_samples (snapshot))
    measure_stacks (self);
  self->frame_times = list_frame_times (snapshot);
  if (tl_snapshot_has_frames (snapshot))
    self->play = find_play (snapshot);
  self->launching_thread = find_launching_thread (snapshot);
  for (guint i = 0; !tl_snapshot_has_frames (snapshot) && i < snapshot->tracks->len; i++)
    for (guint lane = 0; lane < tl_snapshot_get_track (snapshot, i)->n_lanes; lane++)
      count_activity (self, &tl_snapshot_get_track (snapshot, i)->lanes[lane]);

  return self;
}

void
tl_derived_tracks_free (TlDerivedTracks *self)
{
  for (guint i = 0; i < TL_N_FILE_GRAPHS; i++)
    tl_counter_free (self->file_graphs[i]);
  tl_counter_free (self->frame_times);
  g_ptr_array_unref (self->lanes);
  g_array_unref (self->files);
  tl_arena_clear (&self->arena);
  tl_snapshot_unref (self->snapshot);
  g_free (self);
}
