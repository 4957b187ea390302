#include "reports/slices/tl-timer-index.h"

#include "base/system/tl-pages.h"
#include "base/system/tl-parallel.h"

#define DEFAULT_CHUNK_SIZE 5000000
#define CANCEL_POLL_US 10000

/* Threads arrive out of step, so a chunk's tracks may be kept in several parts. */
typedef struct
{
  TlRange range;
  GPtrArray *parts;
  guint serial; /* of the latest snapshot that added a part */
} Chunk;

typedef struct
{
  /* One thread at a time has its turn with the members below. */
  GMutex lock;
  GCond turn_ended;
  gboolean is_taken;

  guint64 chunk_size;
  GArray *chunks;
  guint32 *timers_by_label; /* as the parts number them */
  guint32 n_labels;
} Index;

typedef struct
{
  TlTimerStatsPart *part;
  Chunk *cached_in; /* or NULL */
} Job;

typedef struct
{
  const TlSnapshot *snapshot;
  const TlTimerSet *timers;
  gboolean is_exact;
  GCancellable *cancellable;
  GArray *jobs;
} Plan;

static Chunk
make_chunk (TlTime from, TlTime to)
{
  return (Chunk){ { from, to }, g_ptr_array_new_with_free_func ((GDestroyNotify) tl_timer_stats_part_free) };
}

static void
chunk_clear (gpointer chunk)
{
  g_ptr_array_unref (((Chunk *) chunk)->parts);
}

static void
index_free (gpointer data)
{
  Index *self = data;

  g_mutex_clear (&self->lock);
  g_cond_clear (&self->turn_ended);
  g_array_unref (self->chunks);
  tl_pages_free (self->timers_by_label);
  g_free (self);
}

static Index *
get_index (TlTrace *trace)
{
  static GMutex creating;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&creating);
  Index *self = g_datalist_get_data (&trace->caches, "timer-index");
  Chunk all;

  if (self != NULL)
    return self;

  all = make_chunk (TL_TIME_MIN, TL_TIME_MAX);
  self = g_new0 (Index, 1);
  g_mutex_init (&self->lock);
  g_cond_init (&self->turn_ended);
  self->chunk_size = DEFAULT_CHUNK_SIZE;
  self->chunks = g_array_append_val (g_array_new (FALSE, FALSE, sizeof (Chunk)), all);
  g_array_set_clear_func (self->chunks, chunk_clear);
  g_datalist_set_data_full (&trace->caches, "timer-index", self, index_free);
  return self;
}

/* Waits for a turn, since whoever has it is scanning what the next would need. Returns NULL if cancelled. */
static Index *
begin_turn (TlTrace *trace, GCancellable *cancellable)
{
  Index *self = get_index (trace);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (self->is_taken && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait_until (&self->turn_ended, &self->lock, g_get_monotonic_time () + CANCEL_POLL_US);
  if (self->is_taken)
    return NULL;
  self->is_taken = TRUE;
  return self;
}

static void
end_turn (Index *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_assert (self->is_taken);
  self->is_taken = FALSE;
  g_cond_signal (&self->turn_ended);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Index, end_turn)

void
tl_timer_index_set_chunk_size (TlTrace *trace, guint64 n_slices)
{
  get_index (trace)->chunk_size = n_slices;
}

static void
adopt_timers (Index *self, const TlTimerSet *timers)
{
  gsize n_common = MIN (self->n_labels, timers->n_labels);
  gboolean is_renumbered =
      n_common > 0 && memcmp (self->timers_by_label, timers->by_label, n_common * sizeof (guint32)) != 0;

  for (guint i = 0; is_renumbered && i < self->chunks->len; i++)
    g_ptr_array_set_size (g_array_index (self->chunks, Chunk, i).parts, 0);

  if (is_renumbered || timers->n_labels > self->n_labels)
    {
      tl_pages_free (self->timers_by_label);
      self->n_labels = timers->n_labels;
      self->timers_by_label = memcpy (tl_pages_new (guint32, self->n_labels), timers->by_label,
                                      self->n_labels * sizeof (guint32));
    }
}

static guint64
count_on_track_before (const TlTrackView *track, TlTime time)
{
  guint64 count = 0;

  for (guint i = 0; tl_track_view_has_labels (track) && i < track->n_lanes; i++)
    count += tl_lane_view_seek (&track->lanes[i], time);
  return count;
}

static guint64
count_before (const TlSnapshot *snapshot, TlTime time)
{
  guint64 count = 0;

  for (guint i = 0; i < snapshot->tracks->len; i++)
    count += count_on_track_before (tl_snapshot_get_track (snapshot, i), time);
  return count;
}

/* Finds a moment that has roughly half of the @count slices in @range before it, if there is one. */
static gboolean
find_middle (const TlSnapshot *snapshot, TlRange range, guint64 n_before, guint64 count, TlTime *middle)
{
  TlTime low = MAX (range.from, snapshot->first), high = MIN (range.to, snapshot->last + 1);

  while (high - low > 1)
    {
      guint64 n_left;

      *middle = low + (high - low) / 2;
      n_left = count_before (snapshot, *middle) - n_before;
      if (n_left < count * 2 / 5)
        low = *middle;
      else if (n_left > count * 3 / 5)
        high = *middle;
      else
        return TRUE;
    }

  /* Many slices end at one moment. Cutting beside it still parts them from the rest. */
  *middle = low > MAX (range.from, snapshot->first) ? low : high;
  return *middle < MIN (range.to, snapshot->last + 1);
}

static void
split_chunks (Index *self, const TlSnapshot *snapshot)
{
  guint64 n_before = 0;

  for (guint i = 0; snapshot->n_slices > self->chunk_size && i < self->chunks->len;)
    {
      TlRange range = g_array_index (self->chunks, Chunk, i).range;
      guint64 count = count_before (snapshot, range.to) - n_before;
      TlTime middle;

      if (count > self->chunk_size && find_middle (snapshot, range, n_before, count, &middle))
        g_array_insert_vals (g_array_remove_index (self->chunks, i), i,
                             (Chunk[]){ make_chunk (range.from, middle), make_chunk (middle, range.to) }, 2);
      else
        {
          n_before += count;
          i++;
        }
    }
}

/* Whether no later snapshot can add to, or finish, what a track has before @time. */
static gboolean
is_settled (const TlSnapshot *snapshot, const TlTrackView *track, TlTime time)
{
  gboolean has_passed = FALSE;

  if (snapshot->is_complete)
    return TRUE;

  for (guint i = 0; track->type == &tl_scope_track_type && i < track->n_lanes; i++)
    {
      TlSlice last = tl_lane_view_get (&track->lanes[i], tl_lane_view_get_size (&track->lanes[i]) - 1);

      if (last.start < time && !tl_slice_is_finished (&last))
        return FALSE;
      has_passed |= last.start >= time && last.start != TL_TIME_MAX;
    }

  return has_passed;
}

static void
add_job (Plan *plan, TlTimerStatsPart *part, Chunk *cached_in)
{
  if (part->tracks->len > 0)
    g_array_append_vals (plan->jobs, &(Job){ part, cached_in }, 1);
  else
    tl_timer_stats_part_free (part);
}

/* Plans to scan the tracks that @chunk lacks: those worth keeping, and with @needs_all the others too. */
static void
plan_chunk (Plan *plan, const Index *index, Chunk *chunk, gboolean needs_all)
{
  const TlSnapshot *snapshot = plan->snapshot;
  g_autofree guint8 *is_kept = g_new0 (guint8, snapshot->tracks->len + 1);
  TlTimerStatsPart *settled = tl_timer_stats_part_new ((TlWhen){ chunk->range }, FALSE);
  TlTimerStatsPart *growing = tl_timer_stats_part_new ((TlWhen){ chunk->range }, FALSE);
  guint64 n_settled = 0;

  for (guint i = 0; i < chunk->parts->len; i++)
    {
      const GArray *tracks = ((const TlTimerStatsPart *) g_ptr_array_index (chunk->parts, i))->tracks;

      for (guint t = 0; t < tracks->len; t++)
        is_kept[g_array_index (tracks, guint, t)] = TRUE;
    }

  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      if (is_kept[i] || !tl_track_view_has_labels (track))
        continue;
      if (is_settled (snapshot, track, chunk->range.to))
        {
          g_array_append_val (settled->tracks, i);
          n_settled += count_on_track_before (track, chunk->range.to)
                       - count_on_track_before (track, chunk->range.from);
        }
      else if (needs_all)
        g_array_append_val (growing->tracks, i);
    }

  /* Every part costs memory and merging, so a few stragglers wait for more. */
  if (!snapshot->is_complete && n_settled < index->chunk_size / 8)
    {
      chunk = NULL;
      g_array_set_size (settled->tracks, needs_all ? settled->tracks->len : 0);
    }
  add_job (plan, settled, chunk);
  add_job (plan, growing, NULL);
}

/* The tracks are dealt to two jobs, since a range often has one long edge and one short. */
static void
plan_edge (Plan *plan, const TlRun *run, TlRange range)
{
  for (guint hand = 0; hand < 2; hand++)
    {
      TlTimerStatsPart *part =
          tl_timer_stats_part_new ((TlWhen){ range, run->when.spans }, range.from == run->when.range.from);

      for (guint i = hand; i < run->snapshot->tracks->len; i += 2)
        if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
          g_array_append_val (part->tracks, i);
      add_job (plan, part, NULL);
    }
}

static void
do_job (guint job, guint worker, gpointer data)
{
  const Plan *plan = data;

  if (!g_cancellable_is_cancelled (plan->cancellable))
    tl_timer_stats_part_scan (g_array_index (plan->jobs, Job, job).part, plan->snapshot, plan->timers,
                              plan->is_exact, plan->cancellable);

  /* What was finished before cancelling is still worth keeping. */
  if (g_cancellable_is_cancelled (plan->cancellable))
    g_array_index (plan->jobs, Job, job).cached_in = NULL;
}

/* @stats may be NULL. */
static void
run_jobs (Plan *plan, TlTimerStats *stats, const TlWhen *when)
{
  tl_parallel_run (plan->jobs->len, do_job, plan);

  for (guint i = 0; i < plan->jobs->len; i++)
    {
      Job job = g_array_index (plan->jobs, Job, i);

      if (stats != NULL && !g_cancellable_is_cancelled (plan->cancellable))
        tl_timer_stats_add_part (stats, job.part, when);
      if (job.cached_in != NULL)
        {
          g_ptr_array_add (job.cached_in->parts, job.part);
          job.cached_in->serial = plan->snapshot->serial;
        }
      else
        tl_timer_stats_part_free (job.part);
    }
}

void
tl_timer_index_query (const TlRun *run, TlTimerStats *stats)
{
  g_autoptr (Index) self = begin_turn (run->snapshot->trace, run->cancellable);
  gboolean adds_parts = FALSE;
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  Plan plan = { run->snapshot, stats->timers, stats->is_exact, run->cancellable, jobs };
  gboolean can_reuse = !stats->is_exact && run->when.spans == NULL && tl_query_takes_all_threads (run->query)
                       && memchr (run->threads, FALSE, run->snapshot->threads.len) == NULL;

  if (self == NULL)
    return;

  adopt_timers (self, stats->timers);
  split_chunks (self, run->snapshot);

  for (guint i = 0; i < self->chunks->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    {
      Chunk *chunk = &g_array_index (self->chunks, Chunk, i);
      TlRange common = { MAX (chunk->range.from, run->when.range.from),
                         MIN (chunk->range.to, run->when.range.to) };
      gboolean is_inside = (run->when.range.from < chunk->range.from || run->when.range.from == TL_TIME_MIN)
                           && run->when.range.to >= chunk->range.to;

      if (can_reuse && is_inside && chunk->serial <= run->snapshot->serial)
        {
          for (guint part = 0; part < chunk->parts->len; part++)
            tl_timer_stats_add_part (stats, g_ptr_array_index (chunk->parts, part), &run->when);
          plan_chunk (&plan, self, chunk, TRUE);
        }
      else if (common.from < common.to)
        plan_edge (&plan, run, common);
    }

  /* A scan that keeps nothing in the index need not hold up other queries. */
  for (guint i = 0; i < jobs->len; i++)
    adds_parts |= g_array_index (jobs, Job, i).cached_in != NULL;
  if (!adds_parts)
    g_clear_pointer (&self, end_turn);
  run_jobs (&plan, stats, &run->when);
}

void
tl_timer_index_update (const TlSnapshot *snapshot, GCancellable *cancellable)
{
  g_autoptr (Index) self = begin_turn (snapshot->trace, cancellable);
  g_autoptr (GArray) jobs = g_array_new (FALSE, FALSE, sizeof (Job));
  g_auto (TlTimerSet) timers = { 0 };
  Plan plan = { snapshot, &timers, FALSE, cancellable, jobs };

  if (self == NULL || snapshot->n_slices <= self->chunk_size || g_cancellable_is_cancelled (cancellable))
    return;

  timers = tl_timer_set_make (snapshot, TL_TIMERS_BY_NAME_AND_CATEGORY);
  adopt_timers (self, &timers);
  split_chunks (self, snapshot);
  for (guint i = 0; i < self->chunks->len; i++)
    if (g_array_index (self->chunks, Chunk, i).serial <= snapshot->serial)
      plan_chunk (&plan, self, &g_array_index (self->chunks, Chunk, i), FALSE);
  run_jobs (&plan, NULL, NULL);
}
