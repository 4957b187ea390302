#include "reports/frames/tl-frame-study.h"

#include "base/system/tl-pages.h"
#include "model/tl-waits.h"
#include "query/tl-slice-scan.h"

/* One frame has its own accidents, so what is usual is the median, timer by timer, of this many. */
#define N_PEERS 14
#define FEWEST_PEERS 3

/* A frame that is less than LIKE times its neighbours, and over SLOW times the median, is in a slow stretch.
 */
#define LIKE 1.25
#define SLOW 1.5

/* An excess below this share of the frame is trivial. */
#define LEAST_SHARE 0.01

/* Work that the frame's thread shares out ends when the frame's own part does, so such ties are common. The
 * own thread's timer has the more telling name, and wins within this margin. */
#define TIE_MARGIN 1.02

/* A scope that fills this share of the frame is the frame, and naming it says nothing. */
#define WHOLE_FRAME 0.99

typedef struct
{
  guint64 key;
  guint64 count;
  gint64 self;
  gint64 waited; /* the self time of the waits that it is the parent of */
  gint64 longest_duration;
  TlInstance longest;
  guint32 parent; /* a row plus one */
} Row;

typedef struct
{
  GArray *rows;
  TlIdMap by_key; /* a row plus one */
} Measurement;

typedef struct
{
  guint32 frames[N_PEERS];
  guint count;
} Peers;

static guint32
get_timer (const Row *row)
{
  return row->key >> 1;
}

static gboolean
is_own (const Row *row)
{
  return row->key & 1;
}

static Row *
get_row (const Measurement *measurement, guint32 number)
{
  return number != 0 ? &g_array_index (measurement->rows, Row, number - 1) : NULL;
}

static TlRange
get_span (const TlFrameStudy *self, guint32 frame)
{
  return tl_snapshot_get_frame_span (self->run->snapshot, self->kind, frame);
}

static gboolean
is_wait (TlFrameStudy *self, const Row *row)
{
  guint8 *known = &self->is_wait[get_timer (row)];

  if (*known == 0)
    *known = 1 + tl_name_is_wait (self->timers.labels[get_timer (row)]->name);
  return *known > 1;
}

static void
measure_track (TlFrameStudy *self, guint track, TlRange span, gboolean is_own_track, Measurement *measurement)
{
  typedef struct
  {
    guint32 row;
    guint32 worker; /* the row of this level, or for a wait that of its parent */
  } Level;

  TlWhen when = { span };
  g_auto (TlSliceScan) scan = tl_slice_scan_begin (self->run->snapshot, track, &when, self->run->cancellable);
  g_autofree Level *stack = g_new0 (Level, tl_slice_scan_get_depth_limit (&scan) + 1);

  while (tl_slice_scan_next (&scan))
    {
      guint64 key = (guint64) tl_timer_set_find_slice (&self->timers, &scan.slice) << 1 | is_own_track;
      gint64 duration = scan.duration;
      Level outer = stack[scan.depth], *level = &stack[scan.depth + 1];
      Row *row;

      if (outer.row != 0)
        get_row (measurement, outer.row)->self -= duration;
      if (outer.row != 0 && outer.worker != 0 && outer.worker != outer.row)
        get_row (measurement, outer.worker)->waited -= duration;

      *level = (Level){ 0 };
      if (!scan.is_finished)
        continue;
      level->row = tl_id_map_lookup (&measurement->by_key, key);
      if (level->row == 0)
        {
          level->row = g_array_append_vals (measurement->rows, &(Row){ key, .longest_duration = -1 }, 1)->len;
          tl_id_map_insert (&measurement->by_key, key, level->row);
        }

      row = get_row (measurement, level->row);
      level->worker = is_wait (self, row) ? outer.worker : level->row;
      if (level->worker != 0 && level->worker != level->row)
        get_row (measurement, level->worker)->waited += duration;
      row->count++;
      row->self += scan.own_time;
      if (duration > row->longest_duration)
        {
          row->longest_duration = duration;
          row->longest = tl_slice_scan_get_instance (&scan);
          row->parent = outer.worker;
        }
    }
}

static void
measurement_free (gpointer data)
{
  Measurement *self = data;

  g_array_unref (self->rows);
  tl_id_map_clear (&self->by_key);
  g_free (self);
}

static const Measurement *
measure (TlFrameStudy *self, guint32 frame)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  guint32 thread = tl_rows_get (snapshot->frames[self->kind], TlFrame, frame)->thread;
  Measurement *measurement = g_hash_table_lookup (self->measurements, GUINT_TO_POINTER (frame));

  if (measurement != NULL)
    return measurement;

  measurement = g_new0 (Measurement, 1);
  measurement->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_hash_table_insert (self->measurements, GUINT_TO_POINTER (frame), measurement);
  for (guint i = 0; i < snapshot->tracks->len && !g_cancellable_is_cancelled (self->run->cancellable); i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      if (track->type == &tl_scope_track_type && tl_run_takes_track (self->run, track))
        measure_track (self, i, get_span (self, frame), track->thread == thread, measurement);
    }
  return measurement;
}

static Peers
find_neighbours (const TlFrameStudy *self, guint32 frame, TlRange range)
{
  Peers peers = { 0 };

  for (gint64 distance = 1; distance <= 2 * N_PEERS; distance++)
    for (gint64 other = frame - distance; other <= frame + distance; other += 2 * distance)
      if (peers.count < N_PEERS && other >= 0 && other < self->run->snapshot->frames[self->kind].len
          && get_span (self, other).to != TL_TIME_OPEN
          && tl_range_contains (range, get_span (self, other).from))
        peers.frames[peers.count++] = other;
  return peers.count >= FEWEST_PEERS || tl_range_is_all (range) ? peers
                                                                : find_neighbours (self, frame, TL_RANGE_ALL);
}

static Peers
find_typical (const TlFrameStudy *self)
{
  Peers peers = { .count = MIN (self->phases.n_ranked, N_PEERS) };

  for (guint i = 0; i < peers.count; i++)
    peers.frames[i] = self->phases.ranking[(self->phases.n_ranked - peers.count) / 2 + i].row;
  return peers;
}

static int
compare_times (const void *a, const void *b)
{
  return TL_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
take_median (gint64 *times, guint count)
{
  qsort (times, count, sizeof *times, compare_times);
  return count > 0 ? times[tl_nearest_rank (count, 50)] : 0;
}

static TlExcess
make_excess (TlFrameStudy *self, const Measurement *measurement, const Row *row, TlCauseRole role,
             const Peers *peers)
{
  const Row *parent = get_row (measurement, row->parent);
  gint64 times[N_PEERS];

  for (guint i = 0; i < peers->count; i++)
    {
      const Measurement *peer = measure (self, peers->frames[i]);
      const Row *same = get_row (peer, tl_id_map_lookup (&peer->by_key, row->key));

      times[i] = same == NULL ? 0 : same->self + (role == TL_CAUSE_WAITER ? same->waited : 0);
    }
  return (TlExcess){ self->timers.labels[get_timer (row)]->name,
                     parent != NULL ? self->timers.labels[get_timer (parent)]->name : NULL,
                     is_own (row),
                     role,
                     row->count,
                     row->self + (role == TL_CAUSE_WAITER ? row->waited : 0),
                     take_median (times, peers->count),
                     row->longest };
}

static gboolean
is_idle (const TlExcess *excess)
{
  return excess->role == TL_CAUSE_WAIT && !excess->is_own;
}

static int
compare_excesses (gconstpointer first, gconstpointer second)
{
  const TlExcess *a = first, *b = second;
  int order = is_idle (a) != is_idle (b)
                  ? is_idle (a) - is_idle (b)
                  : TL_COMPARE ((double) (b->self - b->usual) * (b->is_own ? TIE_MARGIN : 1),
                                (double) (a->self - a->usual) * (a->is_own ? TIE_MARGIN : 1));

  return order != 0 ? order : strcmp (a->name, b->name);
}

/* Other threads mostly wait longer because the frame is long. But if the frame's own thread waited, and no
 * work accounts for that, it may have waited for a thread that was itself waiting, as for the GPU. */
static void
drop_idle_threads (GArray *causes)
{
  gint64 unexplained = 0;

  for (guint i = 0; i < causes->len; i++)
    {
      const TlExcess *cause = &g_array_index (causes, TlExcess, i);

      if (cause->is_own == (cause->role == TL_CAUSE_WAIT))
        unexplained += (cause->self - cause->usual) * (cause->is_own ? 1 : -2);
    }
  for (guint i = causes->len; i-- > 0;)
    if (unexplained <= 0 && is_idle (&g_array_index (causes, TlExcess, i)))
      g_array_remove_index (causes, i);
}

/* A wait has the same name wherever it is, so the scope that waited follows it, unless that is listed. */
static void
add_waiters (TlFrameStudy *self, const Measurement *measurement, const Peers *peers,
             TlExplanation *explanation)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  GArray *causes = explanation->causes;

  for (guint i = 0; i < causes->len; i++)
    if (g_array_index (causes, TlExcess, i).is_own)
      g_hash_table_add (listed, (gpointer) g_array_index (causes, TlExcess, i).name);

  for (guint i = 0; i < causes->len; i++)
    {
      const TlExcess *wait = &g_array_index (causes, TlExcess, i);
      guint64 key = (guint64) self->timers.by_label[wait->longest.item] << 1 | wait->is_own;
      const Row *parent =
          get_row (measurement, get_row (measurement, tl_id_map_lookup (&measurement->by_key, key))->parent);
      TlExcess waiter;

      if (wait->role != TL_CAUSE_WAIT || !wait->is_own || parent == NULL
          || (double) parent->longest_duration >= WHOLE_FRAME * (double) explanation->duration
          || !g_hash_table_add (listed, (gpointer) wait->parent))
        continue;
      waiter = make_excess (self, measurement, parent, TL_CAUSE_WAITER, peers);
      if ((double) (waiter.self - waiter.usual) >= LEAST_SHARE * (double) explanation->duration)
        g_array_insert_val (causes, i + 1, waiter);
    }
}

TlExplanation
tl_frame_study_explain (TlFrameStudy *self, guint32 frame)
{
  const Measurement *measurement = measure (self, frame);
  Peers peers = find_neighbours (self, frame, self->run->when.range);
  TlExplanation explanation = { get_span (self, frame).to - get_span (self, frame).from,
                                .causes = g_array_new (FALSE, FALSE, sizeof (TlExcess)) };
  double duration = (double) explanation.duration;
  gint64 durations[N_PEERS];

  for (guint i = 0; i < peers.count; i++)
    durations[i] = get_span (self, peers.frames[i]).to - get_span (self, peers.frames[i]).from;
  explanation.neighbours = take_median (durations, peers.count);
  explanation.is_in_slow_stretch =
      duration < LIKE * (double) explanation.neighbours && duration > SLOW * (double) self->phases.median;
  if (explanation.is_in_slow_stretch)
    peers = find_typical (self);

  for (guint i = 0; peers.count > 0 && i < measurement->rows->len; i++)
    {
      const Row *row = get_row (measurement, i + 1);
      TlExcess excess =
          make_excess (self, measurement, row, is_wait (self, row) ? TL_CAUSE_WAIT : TL_CAUSE_WORK, &peers);

      if (excess.self <= excess.usual)
        continue;
      if ((double) (excess.self - excess.usual) >= LEAST_SHARE * duration)
        g_array_append_val (explanation.causes, excess);
      else
        {
          explanation.n_trivial++;
          explanation.trivial_excess += excess.self - excess.usual;
        }
    }

  drop_idle_threads (explanation.causes);
  g_array_sort (explanation.causes, compare_excesses);
  add_waiters (self, measurement, &peers, &explanation);
  return explanation;
}

void
tl_explanation_clear (TlExplanation *self)
{
  g_clear_pointer (&self->causes, g_array_unref);
}

TlFrameStudy
tl_frame_study_make (const TlRun *run, TlFrameKind kind)
{
  TlTimerSet timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);

  return (TlFrameStudy){ run,
                         kind,
                         tl_phases_find (run->snapshot, kind),
                         timers,
                         tl_pages_new (guint8, timers.n_timers),
                         g_hash_table_new_full (NULL, NULL, NULL, measurement_free) };
}

void
tl_frame_study_clear (TlFrameStudy *self)
{
  tl_phases_clear (&self->phases);
  tl_timer_set_clear (&self->timers);
  tl_pages_free (self->is_wait);
  g_hash_table_unref (self->measurements);
}
