#include "reports/tl-frame-study.h"

#include "base/tl-pages.h"
#include "model/tl-walk.h"

/* One frame has its own accidents, so the median frame is the median, timer by timer, of this many. */
#define N_TYPICAL 15

/* Start-up and shutdown are at most this many frames, each over twice the median. */
#define LONGEST_PHASE 10

typedef struct
{
  gint64 self[N_TYPICAL];
} Typical;

static guint64
get_key (guint32 timer, gboolean is_own)
{
  return (guint64) timer << 1 | is_own;
}

static void
measure_track (const TlFrameStudy *self, guint track, TlRange span, gboolean is_own, GArray *excesses,
               TlIdMap *rows)
{
  const TlTrackView *view = tl_snapshot_get_track (self->run->snapshot, track);
  g_auto (TlWalk) walk = tl_walk_begin (view, span);
  g_autofree guint32 *stack = g_new0 (guint32, view->n_lanes + 1);
  guint depth, step = 0;
  TlSlice slice;

  while (tl_walk_next (&walk, &slice, &depth) && !tl_run_should_stop (self->run, ++step))
    {
      guint32 timer = tl_timer_set_find_slice (&self->timers, &slice);
      gint64 duration = tl_range_clip (span, slice.start, slice.end);
      guint32 *row = &stack[depth + 1];
      TlExcess *excess;

      if (stack[depth] != 0)
        g_array_index (excesses, TlExcess, stack[depth] - 1).self -= duration;

      *row = 0;
      if (!tl_slice_is_finished (&slice) || !tl_range_overlaps (span, slice.start, slice.end))
        continue;
      if ((*row = tl_id_map_lookup (rows, get_key (timer, is_own))) == 0)
        {
          TlExcess first = { self->timers.labels[timer]->name, is_own, .longest_duration = -1,
                             .timer = timer };

          tl_id_map_insert (rows, get_key (timer, is_own), *row = g_array_append_val (excesses, first)->len);
        }

      excess = &g_array_index (excesses, TlExcess, *row - 1);
      excess->count++;
      excess->self += duration;
      if (duration > excess->longest_duration)
        {
          excess->longest_duration = duration;
          excess->longest = tl_instance_of (&slice, track);
        }
    }
}

static GArray *
measure (const TlFrameStudy *self, guint32 frame)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  GArray *excesses = g_array_new (FALSE, FALSE, sizeof (TlExcess));
  guint32 thread = tl_rows_get (snapshot->frames[self->kind], TlFrame, frame)->thread;
  g_auto (TlIdMap) rows = { 0 };

  for (guint i = 0; i < snapshot->tracks->len && !g_cancellable_is_cancelled (self->run->cancellable); i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      if (track->kind == TL_TRACK_THREAD && tl_run_takes_track (self->run, track))
        measure_track (self, i, tl_snapshot_get_frame_span (snapshot, self->kind, frame),
                       track->owner == thread, excesses, &rows);
    }

  return excesses;
}

static guint
count_typical (const TlFrameStudy *self)
{
  return MIN (self->n_ranked, N_TYPICAL);
}

static void
measure_typical (TlFrameStudy *self)
{
  guint32 first = (self->n_ranked - count_typical (self)) / 2;

  for (guint sample = 0; sample < count_typical (self); sample++)
    {
      g_autoptr (GArray) excesses = measure (self, self->ranking[first + sample].row);

      for (guint i = 0; i < excesses->len; i++)
        {
          const TlExcess *excess = &g_array_index (excesses, TlExcess, i);
          guint64 key = get_key (excess->timer, excess->is_own);
          guint32 row = tl_id_map_lookup (&self->typical_rows, key);

          if (row == 0)
            tl_id_map_insert (&self->typical_rows, key,
                              row = g_array_set_size (self->typical, self->typical->len + 1)->len);
          g_array_index (self->typical, Typical, row - 1).self[sample] = excess->self;
        }
    }
}

static int
compare_times (const void *a, const void *b)
{
  return TL_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
get_usual (const TlFrameStudy *self, const TlExcess *excess)
{
  guint32 row = tl_id_map_lookup (&self->typical_rows, get_key (excess->timer, excess->is_own));
  Typical typical;

  if (row == 0)
    return 0;

  typical = g_array_index (self->typical, Typical, row - 1);
  qsort (typical.self, count_typical (self), sizeof (gint64), compare_times);
  return typical.self[tl_nearest_rank (count_typical (self), 50)];
}

static gboolean
is_slow (const TlFrameStudy *self, guint32 frame)
{
  TlRange span = tl_snapshot_get_frame_span (self->run->snapshot, self->kind, frame);

  return span.to == TL_TIME_OPEN || span.to - span.from > 2 * self->median;
}

TlFrameStudy
tl_frame_study_make (const TlRun *run, TlFrameKind kind)
{
  guint32 n_frames = run->snapshot->frames[kind].len;
  TlFrameStudy self = { run,
                        kind,
                        tl_pages_new (TlSortItem, n_frames),
                        .end_play = n_frames,
                        .timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME),
                        .typical = g_array_new (FALSE, TRUE, sizeof (Typical)) };

  for (guint32 i = 0; i < n_frames; i++)
    {
      TlRange span = tl_snapshot_get_frame_span (run->snapshot, kind, i);

      if (span.to != TL_TIME_OPEN)
        self.ranking[self.n_ranked++] = (TlSortItem){ span.to - span.from, i };
    }
  if (self.n_ranked == 0)
    return self;

  tl_sort (self.ranking, self.n_ranked);
  self.median = (gint64) self.ranking[tl_nearest_rank (self.n_ranked, 50)].key;
  while (self.first_play < LONGEST_PHASE && is_slow (&self, self.first_play))
    self.first_play++;
  while (n_frames - self.end_play < LONGEST_PHASE && is_slow (&self, self.end_play - 1))
    self.end_play--;

  measure_typical (&self);
  return self;
}

void
tl_frame_study_clear (TlFrameStudy *self)
{
  tl_pages_free (self->ranking);
  tl_timer_set_clear (&self->timers);
  tl_id_map_clear (&self->typical_rows);
  g_array_unref (self->typical);
}

TlFramePhase
tl_frame_study_get_phase (const TlFrameStudy *self, guint32 frame)
{
  return frame < self->first_play ? TL_PHASE_START_UP
         : frame < self->end_play ? TL_PHASE_PLAY
                                  : TL_PHASE_SHUTDOWN;
}

static int
compare_excesses (gconstpointer first, gconstpointer second)
{
  const TlExcess *a = first, *b = second;

  if (a->is_own != b->is_own)
    return b->is_own - a->is_own;
  return a->self - a->usual != b->self - b->usual ? TL_COMPARE (b->self - b->usual, a->self - a->usual)
                                                  : strcmp (a->name, b->name);
}

GArray *
tl_frame_study_explain (const TlFrameStudy *self, guint32 frame)
{
  GArray *excesses = measure (self, frame);

  for (guint i = excesses->len; i-- > 0;)
    {
      TlExcess *excess = &g_array_index (excesses, TlExcess, i);

      excess->usual = get_usual (self, excess);
      if (excess->self <= excess->usual)
        g_array_remove_index_fast (excesses, i);
    }

  g_array_sort (excesses, compare_excesses);
  return excesses;
}
