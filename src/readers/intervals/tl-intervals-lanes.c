/* Pairs begins with ends, and sorts each stage into the lanes of a track. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "readers/intervals/tl-intervals-private.h"

static const TlAnomaly lone_end = { "unmatched-end", TL_SEVERITY_NOTE,
                                    N_ ("Slices end that began before the recording") };

static void
pair_edges (TlIntervals *self, TlStageState *stage)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&stage->edges);
  tl_autopages guint32 *outer = tl_pages_new (guint32, stage->edges.len);
  g_auto (TlIdMap) innermost = { 0 };
  guint32 first = stage->slices.len;

  for (guint32 i = 0; i < stage->edges.len; i++)
    {
      const TlEdge *edge = tl_vector_at (&stage->edges, order[i].row);
      TlInterval *slice;
      guint32 open;

      if (edge->label != TL_NO_LABEL)
        {
          slice = tl_vector_append (&stage->slices);
          *slice = (TlInterval){ edge->time, TL_TIME_OPEN, edge->label, edge->arguments };
          if (stage->key.kind == TL_STAGE_ASYNC)
            ((TlKeyedInterval *) slice)->key = edge->key;
          outer[stage->slices.len - first - 1] = tl_id_map_insert (&innermost, edge->key, stage->slices.len);
        }
      else if (edge->time == TL_TIME_OPEN)
        break;
      else if ((open = tl_id_map_remove (&innermost, edge->key)) == 0)
        tl_trace_report (self->trace, &lone_end);
      else
        {
          slice = tl_vector_at (&stage->slices, open - 1);
          slice->end = edge->time;
          slice->arguments = tl_trace_join_arguments (self->trace, slice->arguments, edge->arguments);
          if (outer[open - first - 1] != 0)
            tl_id_map_insert (&innermost, edge->key, outer[open - first - 1]);
        }
    }
  tl_vector_clear (&stage->edges);
}

static int
compare_ends (gconstpointer first, gconstpointer second, gpointer slices)
{
  return TL_COMPARE (tl_vector_row (slices, TlInterval, ((const TlSortItem *) second)->row)->end,
                     tl_vector_row (slices, TlInterval, ((const TlSortItem *) first)->row)->end);
}

/* Of slices that start together, the longest is outermost. */
static TlSortItem *
order_slices (TlVector *slices)
{
  TlSortItem *order = tl_intervals_order_by_time (slices);

  for (guint32 first = 0, end = 0; first < slices->len; first = end)
    {
      while (end < slices->len && order[end].key == order[first].key)
        end++;
      if (end - first > 1)
        g_qsort_with_data (order + first, (int) (end - first), sizeof *order, compare_ends, slices);
    }
  return order;
}

static char *
dup_device_name (guint64 device)
{
  return device != TL_UNKNOWN_ID ? g_strdup_printf ("GPU %" G_GUINT64_FORMAT, device) : g_strdup ("GPU");
}

static void
describe_queue (TlTrace *trace, const TlStageState *stage, gboolean names_process, TlTrackInfo *track)
{
  g_autofree char *device = dup_device_name (stage->key.id);
  const char *process = names_process ? tl_trace_edit_process (trace, track->process)->title : NULL;

  if (track->name == NULL)
    track->name = tl_trace_take_text (
        trace, stage->key.queue != TL_UNKNOWN_ID
                   ? g_strdup_printf ("%s Queue %" G_GUINT64_FORMAT, device, stage->key.queue)
                   : g_strconcat (device, " Copies", NULL));
  track->group = tl_trace_take_text (trace, g_strjoin (", ", device, process, NULL));
  track->device = stage->key.id;
  track->queue = stage->key.queue;
}

/* A slice that later ones may lie inside. */
typedef struct
{
  TlTime end;
  TlTrack *track;
  TlLane *lane;
  guint32 outer; /* the row plus one of the next such slice, or 0 */
} OpenSlice;

typedef struct
{
  TlIntervals *intervals;
  TlStageState *stage;
  guint32 process;
  gboolean has_siblings; /* there are other processes to tell its own from */
  TlTrack *own_track;    /* or NULL */
  TlTrack *packed_track; /* or NULL, until it is needed */

  /* Stacks of open slices, with the one that started last on top. An async track has a stack for each key. */
  TlVector open;
  guint32 spare; /* the rows that are free again, as one more stack */
  guint32 top;
  TlIdMap tops_by_key;
} Builder;

static TlTrack *
get_packed_track (Builder *self)
{
  TlTrace *trace = self->intervals->trace;
  TlStageState *stage = self->stage;
  TlTrack *track = self->packed_track;

  if (track != NULL)
    return track;

  track = tl_trace_add_track (trace,
                              stage->key.kind == TL_STAGE_QUEUE ? &tl_queue_track_type : &tl_slice_track_type,
                              stage->key.kind == TL_STAGE_THREAD ? stage->thread : TL_ANY_THREAD);
  track->info->name = stage->name;
  track->info->process = self->process;
  if (stage->key.kind == TL_STAGE_QUEUE)
    describe_queue (trace, stage, self->has_siblings, track->info);

  if (self->own_track != NULL)
    stage->overflow = track->id;
  else
    stage->track = track->id;
  self->packed_track = track;
  return track;
}

static OpenSlice *
get_open (Builder *self, guint32 number)
{
  return number != 0 ? tl_vector_at (&self->open, number - 1) : NULL;
}

static void
push (Builder *self, guint32 *top, OpenSlice slice)
{
  guint32 number = self->spare;

  if (number != 0)
    self->spare = get_open (self, number)->outer;
  else
    {
      tl_vector_append (&self->open);
      number = self->open.len;
    }
  slice.outer = *top;
  *get_open (self, number) = slice;
  *top = number;
}

/* Pops the slices that have ended by @time, and returns the innermost of the others, or NULL. */
static OpenSlice *
find_innermost (Builder *self, guint32 *top, TlTime time)
{
  OpenSlice *open;

  while ((open = get_open (self, *top)) != NULL && open->end <= time)
    {
      guint32 popped = *top;

      *top = open->outer;
      open->outer = self->spare;
      self->spare = popped;
    }
  return open;
}

/* A slice that sticks out of the one it starts in goes in the packed track, with no parent and no children.
 * @top is NULL for a slice that does not nest at all. */
static void
place (Builder *self, const TlInterval *slice, guint32 *top)
{
  const OpenSlice *parent = top != NULL ? find_innermost (self, top, slice->start) : NULL;
  TlTrack *own = self->own_track;
  OpenSlice placed = { 0 };

  if (parent != NULL && slice->end > parent->end && slice->end != TL_TIME_OPEN)
    {
      parent = NULL;
      top = NULL;
    }
  placed.end = MIN (slice->end, parent != NULL ? parent->end : self->intervals->trace->last);
  if (parent != NULL)
    {
      placed.track = parent->track;
      placed.lane = tl_track_get_lane_below (parent->track, parent->lane);
    }
  else if (own != NULL && top != NULL)
    {
      placed.track = own;
      placed.lane = own->lanes->len > 0 ? tl_track_get_lane (own, 0) : tl_track_add_lane (own);
    }
  else
    {
      placed.track = get_packed_track (self);
      placed.lane = tl_track_get_free_lane (placed.track, slice->start);
    }

  if (placed.lane != NULL)
    {
      tl_lane_begin (placed.lane, slice->start, slice->label);
      placed.lane->open_arguments = slice->arguments;
      tl_track_close (placed.lane, placed.end, slice->end != TL_TIME_OPEN);
      if (top != NULL)
        push (self, top, placed);
    }
}

static void
add_own_track (Builder *self)
{
  TlStageState *stage = self->stage;
  TlTrace *trace = self->intervals->trace;

  stage->track = trace->tracks->len;
  if (stage->key.kind == TL_STAGE_THREAD)
    {
      self->own_track = tl_trace_add_track (trace, &tl_scope_track_type, stage->thread);
      return;
    }

  self->own_track = tl_trace_add_track (trace, &tl_slice_track_type, TL_ANY_THREAD);
  self->own_track->info->name = stage->name;
  self->own_track->info->process = self->process;
}

static TlLane *
provide_lane_below (Builder *self, TlLane *lane)
{
  if (self->own_track == NULL)
    add_own_track (self);

  return lane != NULL ? tl_track_get_lane_below (self->own_track, lane)
                      : tl_track_provide_lane (self->own_track, 0);
}

/* Edges that are in time order need no sorting, and go straight into lanes. */
static void
place_packed_edges (Builder *self)
{
  TlTrace *trace = self->intervals->trace;
  g_autofree TlLane **open = g_new (TlLane *, TL_MAX_DEPTH + 1);
  guint64 n_left_out = 0; /* the open slices that are past a limit */
  guint depth = 0;

  open[0] = NULL;
  for (TlPackedEdgeIter iter = { &self->stage->packed.words }; tl_packed_edge_iter_next (&iter);)
    if (iter.edge.label != TL_NO_LABEL)
      {
        TlLane *lane = provide_lane_below (self, open[depth]);

        if (lane == NULL)
          {
            n_left_out++;
            continue;
          }
        tl_lane_begin (lane, iter.edge.time, iter.edge.label);
        lane->open_arguments = iter.edge.arguments;
        open[++depth] = lane;
      }
    else if (n_left_out > 0)
      n_left_out--;
    else if (depth == 0)
      tl_trace_report (trace, &lone_end);
    else
      {
        open[depth]->open_arguments =
            tl_trace_join_arguments (trace, open[depth]->open_arguments, iter.edge.arguments);
        tl_lane_end (open[depth--], iter.edge.time);
      }

  while (depth > 0)
    tl_track_close (open[depth--], trace->last, FALSE);
  tl_vector_clear (&self->stage->packed.words);
}

static void
build_stage (TlIntervals *intervals, TlStageState *stage, guint32 process, gboolean has_siblings)
{
  Builder self = { intervals, stage, process, has_siblings, .open = TL_VECTOR_INIT (OpenSlice) };
  tl_autopages TlSortItem *order = NULL;

  if (stage->packed.words.len > 0 && stage->slices.len == 0)
    {
      place_packed_edges (&self);
      return;
    }

  tl_stage_unpack_edges (stage);
  pair_edges (intervals, stage);
  order = order_slices (&stage->slices);
  if (tl_stage_nests (stage) && stage->slices.len > 0)
    add_own_track (&self);

  for (guint32 i = 0; i < stage->slices.len; i++)
    {
      const TlInterval *slice = tl_vector_at (&stage->slices, order[i].row);
      guint32 key = stage->key.kind == TL_STAGE_ASYNC ? ((const TlKeyedInterval *) slice)->key : 0;

      if (key == 0)
        {
          place (&self, slice, tl_stage_nests (stage) ? &self.top : NULL);
          continue;
        }
      self.top = tl_id_map_remove (&self.tops_by_key, key);
      place (&self, slice, &self.top);
      if (self.top != 0)
        tl_id_map_insert (&self.tops_by_key, key, self.top);
    }

  tl_vector_clear (&stage->slices);
  tl_vector_clear (&self.open);
  tl_id_map_clear (&self.tops_by_key);
}

#define SEVERAL_SCOPES G_MAXUINT32

/* Maps each process id to the one titled scope that has it, or to SEVERAL_SCOPES. */
static TlIdMap
map_processes_to_scopes (TlIntervals *self)
{
  TlIdMap scopes = { 0 };

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      const TlStageState *stage = tl_intervals_get_state (self, i);
      guint64 process = tl_intervals_get_process (self, stage);
      guint32 known = tl_id_map_lookup (&scopes, process);

      if (tl_intervals_get_scope (self, stage->key.scope)->title != NULL)
        tl_id_map_insert (&scopes, process,
                          known == 0 || known == stage->key.scope ? stage->key.scope : SEVERAL_SCOPES);
    }
  return scopes;
}

/* Returns the row of the stage's process. It is named after its scope if another scope has the same id. */
static guint32
name_process (TlIntervals *self, const TlStageState *stage, const TlIdMap *scopes)
{
  guint64 id = tl_intervals_get_process (self, stage);
  guint32 process = tl_intervals_get_process_row (self, stage->key.scope, id);
  const char *title = tl_intervals_get_scope (self, stage->key.scope)->title;

  if (title != NULL && tl_id_map_lookup (scopes, id) == SEVERAL_SCOPES)
    tl_trace_set_process_part (self->trace, process, title);
  return process;
}

static gboolean
has_several_processes (TlIntervals *self, gboolean among_queues)
{
  const TlStageState *first = NULL;

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      const TlStageState *stage = tl_intervals_get_state (self, i);

      if (among_queues != (stage->key.kind == TL_STAGE_QUEUE))
        continue;
      if (first != NULL && tl_intervals_get_process (self, first) != tl_intervals_get_process (self, stage))
        return TRUE;
      first = stage;
    }
  return FALSE;
}

void
tl_intervals_build_lanes (TlIntervals *self)
{
  gboolean groups_threads = has_several_processes (self, FALSE),
           groups_queues = has_several_processes (self, TRUE);
  g_auto (TlIdMap) scopes = map_processes_to_scopes (self);

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      TlStageState *stage = tl_intervals_get_state (self, i);
      TlThread *thread = tl_intervals_edit_thread (self, i);
      guint32 process = name_process (self, stage, &scopes);
      TlProcess *row = tl_trace_edit_process (self->trace, process);

      row->is_group = row->part != NULL || groups_threads;
      if (thread != NULL)
        thread->process = process;
      build_stage (self, stage, process, row->part != NULL || groups_queues);
    }
}
