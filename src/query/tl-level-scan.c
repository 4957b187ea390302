/* Slices are clipped and given to parents exactly as a TlSliceScan does it. */

#include "query/tl-level-scan.h"

#include "base/system/tl-pages.h"
#include "model/tl-enclosed.h"

#define JOB_SIZE (1 << 17)

/* For a slice that is outside the question's time, or inside such a slice. */
#define LEFT_OUT G_MAXUINT32

/* The slices of a lane that may lie in the question's time. */
typedef struct
{
  guint track;
  guint index;
  guint32 first;
  guint32 end;
  guint32 *
      nodes; /* by ordinal less `first`, or NULL without a lane below; at first they are a worker's tallies */
  guint32 above; /* at depth 0 the parent node, and otherwise the place of the parents' lane in `upper` */
} Lane;

typedef struct
{
  const Lane *lane;
  guint32 first;
  guint32 end;
  guint worker;
} Piece;

typedef struct
{
  TlVector tallies;
  TlIdMap index;
  guint32 n_timed; /* the tallies that have a timer */
} Worker;

struct _TlLevelScan
{
  const TlRun *run;
  const TlTimerSet *timers;
  GArray *upper; /* NULL at depth 0 */
  GArray *lanes;
  GArray *pieces;
  GArray *jobs; /* the first piece of each, and then the number of pieces */
  const guint8 *is_open;
  guint32 most;
  _Atomic gboolean has_too_many;

  /* All tallies are merged into the first worker's. The `node` of another's is then its place among those. */
  Worker workers[TL_MAX_WORKERS];
};

TlSortItem *
tl_path_tallies_sort (const TlVector *tallies)
{
  TlSortItem *order = tl_pages_new (TlSortItem, tallies->len);

  for (guint32 i = 0; i < tallies->len; i++)
    order[i] = (TlSortItem){ tl_vector_row (tallies, TlPathTally, i)->first, i };
  tl_sort (order, tallies->len);
  return order;
}

static void
lane_clear (gpointer lane)
{
  tl_pages_free (((Lane *) lane)->nodes);
}

static GArray *
lanes_new (void)
{
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (Lane));

  g_array_set_clear_func (lanes, lane_clear);
  return lanes;
}

static void
forget_tallies (TlLevelScan *self)
{
  for (Worker *worker = self->workers; worker < self->workers + TL_MAX_WORKERS; worker++)
    {
      if (worker->tallies.len > 0)
        tl_vector_clear (&worker->tallies);
      tl_id_map_clear (&worker->index);
      worker->n_timed = 0;
      worker->tallies.row_size = sizeof (TlPathTally);
    }
}

TlLevelScan *
tl_level_scan_new (const TlRun *run, const TlTimerSet *timers)
{
  TlLevelScan *self = g_new (TlLevelScan, 1);

  *self = (TlLevelScan){ run,
                         timers,
                         NULL,
                         lanes_new (),
                         g_array_new (FALSE, FALSE, sizeof (Piece)),
                         g_array_new (FALSE, FALSE, sizeof (guint)) };
  return self;
}

void
tl_level_scan_free (TlLevelScan *self)
{
  forget_tallies (self);
  g_clear_pointer (&self->upper, g_array_unref);
  g_array_unref (self->lanes);
  g_array_unref (self->pieces);
  g_array_unref (self->jobs);
  g_free (self);
}

static const TlLaneView *
get_view (const TlLevelScan *self, const Lane *lane)
{
  return &tl_snapshot_get_track (self->run->snapshot, lane->track)->lanes[lane->index];
}

static void
add_lane (TlLevelScan *self, Lane lane)
{
  const TlLaneView *view = get_view (self, &lane);

  lane.first = tl_lane_view_seek (view, self->run->when.range.from);
  lane.end = tl_lane_view_seek_end (view, self->run->when.range.to);
  if (lane.first >= lane.end)
    return;
  if (tl_track_view_has_lane_below (tl_snapshot_get_track (self->run->snapshot, lane.track), lane.index))
    lane.nodes = tl_pages_new (guint32, lane.end - lane.first);
  g_array_append_val (self->lanes, lane);
}

void
tl_level_scan_add_track (TlLevelScan *self, guint track, guint32 node)
{
  const TlTrackView *view = tl_snapshot_get_track (self->run->snapshot, track);

  g_assert (self->upper == NULL && tl_track_view_has_labels (view));
  for (guint i = 0; i < view->n_lanes; i++)
    if (view->lanes[i].depth == 0)
      add_lane (self, (Lane){ track, i, .above = node });
}

/* A job keeps to one track. It takes all of a track of overlapping slices, since each job works out the time
 * that those enclose. */
static void
plan_jobs (TlLevelScan *self)
{
  guint64 job_size = 0;

  g_array_set_size (self->pieces, 0);
  g_array_set_size (self->jobs, 0);
  for (guint i = 0; i < self->lanes->len; i++)
    {
      const Lane *lane = &g_array_index (self->lanes, Lane, i);

      if (i == 0 || lane[-1].track != lane->track)
        job_size = JOB_SIZE;
      for (guint64 first = lane->first; first < lane->end; first += JOB_SIZE)
        {
          Piece piece = { lane, first, MIN (first + JOB_SIZE, lane->end) };

          if (job_size >= JOB_SIZE)
            {
              g_array_append_val (self->jobs, self->pieces->len);
              job_size = 0;
            }
          g_array_append_val (self->pieces, piece);
          if (tl_snapshot_get_track (self->run->snapshot, lane->track)->type != &tl_slice_track_type)
            job_size += piece.end - piece.first;
        }
    }
  g_array_append_val (self->jobs, self->pieces->len);
}

/* Follows the slices of one lane as their children go by. At depth 0 it has one endless slice. */
typedef struct
{
  const Lane *lane;
  TlLaneIter iter;
  TlTime end;
  guint32 node;
  gboolean is_finished;
} Parents;

static inline void
parents_advance_to (Parents *self, TlTime end)
{
  while (tl_lane_iter_get (&self->iter)->end < end)
    tl_lane_iter_advance (&self->iter);

  self->end = tl_lane_iter_get (&self->iter)->end;
  self->is_finished = tl_slice_is_finished (tl_lane_iter_get (&self->iter));
  self->node = self->iter.ordinal < self->lane->end
                   ? self->lane->nodes[self->iter.ordinal - self->lane->first]
                   : LEFT_OUT;
}

static inline guint32
find_tally (Worker *worker, guint32 parent, guint32 timer, guint64 place)
{
  guint64 key = (guint64) parent << 32 | timer;
  guint32 number = tl_id_map_lookup (&worker->index, key);

  if (G_LIKELY (number != 0))
    return number - 1;
  *tl_vector_add (&worker->tallies, TlPathTally) =
      (TlPathTally){ parent, timer, .first = place, .longest_duration = G_MININT64 };
  tl_id_map_insert (&worker->index, key, worker->tallies.len);
  worker->n_timed += timer != TL_ANY_TIMER;
  return worker->tallies.len - 1;
}

static void
count_piece (TlLevelScan *self, guint number, Worker *worker, TlEnclosed *enclosed)
{
  const Piece piece = g_array_index (self->pieces, Piece, number);
  const Lane lane = *piece.lane;
  const TlWhen when = self->run->when;
  Parents parents = { .end = TL_TIME_MAX, .node = lane.above };
  TlLaneIter iter;

  tl_lane_iter_init (&iter, get_view (self, &lane), piece.first);
  if (self->upper != NULL)
    {
      const Lane *above = &g_array_index (self->upper, Lane, lane.above);

      parents = (Parents){ above, .end = TL_TIME_MIN };
      tl_lane_iter_init (&parents.iter, get_view (self, above),
                         tl_lane_view_seek (get_view (self, above), tl_lane_iter_get (&iter)->end));
    }

  for (; iter.ordinal < piece.end; tl_lane_iter_advance (&iter))
    {
      const TlSlice *slice = tl_lane_iter_get (&iter);
      guint64 place = (guint64) number << 32 | iter.ordinal;
      guint32 found = LEFT_OUT;

      if (slice->end > parents.end)
        parents_advance_to (&parents, slice->end);
      if (G_LIKELY (parents.node != LEFT_OUT && tl_when_overlaps (&when, slice->start, slice->end)))
        {
          gint64 duration = tl_when_clip (&when, slice->start, slice->end);
          TlPathTally *tally;

          found = find_tally (worker, parents.node,
                              self->is_open == NULL || self->is_open[parents.node]
                                  ? tl_timer_set_find_slice (self->timers, slice)
                                  : TL_ANY_TIMER,
                              place);
          tally = tl_vector_at (&worker->tallies, found);
          tally->in_parent += parents.is_finished ? duration : 0;
          tally->has_unfinished |= !tl_slice_is_finished (slice);
          if (G_LIKELY (tl_slice_is_finished (slice)))
            {
              tally->count++;
              tally->total += duration;
              tally->own_time +=
                  duration - (enclosed->own != NULL ? tl_enclosed_get_time (enclosed, *slice) : 0);
            }
          else
            duration -= G_MAXINT64;
          if (G_UNLIKELY (duration > tally->longest_duration))
            {
              tally->longest_duration = duration;
              tally->longest_place = place;
              tally->longest = tl_instance_of (slice, lane.track);
            }
        }
      if (lane.nodes != NULL)
        lane.nodes[iter.ordinal - lane.first] = found;
    }
}

/* A worker gets its jobs in ascending order, so the first slice that it meets of a path is its earliest. */
static void
count_job (guint job, guint index, gpointer data)
{
  TlLevelScan *self = data;
  const TlSnapshot *snapshot = self->run->snapshot;
  guint first = g_array_index (self->jobs, guint, job);
  g_auto (TlEnclosed) enclosed = tl_enclosed_make (
      snapshot, tl_snapshot_get_track (snapshot, g_array_index (self->pieces, Piece, first).lane->track),
      &self->run->when);

  for (guint i = first; i < g_array_index (self->jobs, guint, job + 1) && !self->has_too_many
                        && !g_cancellable_is_cancelled (self->run->cancellable);
       i++)
    {
      g_array_index (self->pieces, Piece, i).worker = index;
      count_piece (self, i, &self->workers[index], &enclosed);
      if (self->workers[index].n_timed > self->most)
        self->has_too_many = TRUE;
    }
}

static void
merge_worker (Worker *merged, Worker *worker)
{
  for (guint32 i = 0; i < worker->tallies.len; i++)
    {
      TlPathTally *part = tl_vector_at (&worker->tallies, i), *sum;

      part->node = find_tally (merged, part->parent, part->timer, part->first);
      sum = tl_vector_at (&merged->tallies, part->node);
      sum->has_unfinished |= part->has_unfinished;
      sum->count += part->count;
      sum->total += part->total;
      sum->own_time += part->own_time;
      sum->in_parent += part->in_parent;
      sum->first = MIN (sum->first, part->first);
      if (part->longest_duration > sum->longest_duration
          || (part->longest_duration == sum->longest_duration && part->longest_place < sum->longest_place))
        {
          sum->longest_duration = part->longest_duration;
          sum->longest_place = part->longest_place;
          sum->longest = part->longest;
        }
    }
}

TlVector *
tl_level_scan_count (TlLevelScan *self, const guint8 *is_open, guint32 most)
{
  Worker *merged = &self->workers[0];

  forget_tallies (self);
  plan_jobs (self);
  self->is_open = is_open;
  self->most = most;
  self->has_too_many = FALSE;
  tl_parallel_run (self->jobs->len - 1, count_job, self);

  for (guint i = 1; i < TL_MAX_WORKERS && !self->has_too_many; i++)
    merge_worker (merged, &self->workers[i]);
  return !self->has_too_many && merged->n_timed <= most ? &merged->tallies : NULL;
}

static void
give_nodes (guint job, guint worker, gpointer data)
{
  TlLevelScan *self = data;
  const Piece *piece = &g_array_index (self->pieces, Piece, job);
  const TlVector *tallies = &self->workers[piece->worker].tallies;
  guint32 *nodes = piece->lane->nodes;

  for (guint32 i = piece->first - piece->lane->first; nodes != NULL && i < piece->end - piece->lane->first;
       i++)
    if (nodes[i] != LEFT_OUT)
      nodes[i] = tl_vector_row (tallies, TlPathTally, nodes[i])->node;
}

gboolean
tl_level_scan_descend (TlLevelScan *self)
{
  if (g_cancellable_is_cancelled (self->run->cancellable))
    return FALSE;

  for (Worker *worker = self->workers + 1; worker < self->workers + TL_MAX_WORKERS; worker++)
    for (guint32 i = 0; i < worker->tallies.len; i++)
      {
        TlPathTally *part = tl_vector_at (&worker->tallies, i);

        part->node = tl_vector_row (&self->workers[0].tallies, TlPathTally, part->node)->node;
      }
  tl_parallel_run (self->pieces->len, give_nodes, self);

  g_clear_pointer (&self->upper, g_array_unref);
  self->upper = g_steal_pointer (&self->lanes);
  self->lanes = lanes_new ();
  for (guint i = 0; i < self->upper->len; i++)
    {
      const Lane *lane = &g_array_index (self->upper, Lane, i);

      if (lane->nodes != NULL)
        add_lane (self, (Lane){ lane->track, lane->index + 1, .above = i });
    }
  return self->lanes->len > 0;
}
