/* One timer in each frame, and the statistics of every timer over the frames. */

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-units.h"
#include "model/tl-frames.h"
#include "query/tl-distribution.h"
#include "reports/frames/tl-frame-times.h"
#include "reports/frames/tl-timer-series.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct
{
  const char *name;
  guint64 n_frames;
  guint64 n_active;
  guint64 count;
  gint64 mean;
  gint64 percentiles[3];
  TlInstance longest;
} Statistics;

typedef struct
{
  TlDistribution times; /* of the frames that have the timer */
  guint64 count;
  TlInstance longest;
} Sums;

#define STATISTIC (TL_COLUMN_METRIC | TL_COLUMN_STATISTIC)

static const TlColumnSpec series_columns[] = {
  { "index", N_ ("Frame"), TL_UNIT_PLAIN, TL_MEMBER (TlSeriesPoint, index) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (TlSeriesPoint, start) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (TlSeriesPoint, time.count) },
  { "inclusive_ns", N_ ("Inclusive"), TL_UNIT_DURATION, TL_MEMBER (TlSeriesPoint, time.inclusive) },
  { "self_ns", N_ ("Self"), TL_UNIT_DURATION, TL_MEMBER (TlSeriesPoint, time.self) },
  { NULL },
};

static TlCell
get_calls (gconstpointer item, TlRow *row)
{
  return tl_cell_real (round (100.0 * (double) ((const Statistics *) item)->count
                              / (double) ((const Statistics *) item)->n_frames)
                       / 100);
}

static const TlColumnSpec statistics_columns[] = {
  { "name", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Statistics, name) },
  { "frames", N_ ("Frames"), TL_UNIT_COUNT, TL_COLUMN_MINOR, TL_MEMBER (Statistics, n_frames) },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, STATISTIC, TL_MEMBER (Statistics, percentiles[0]) },
  { "p95_ns", N_ ("95th Pct."), TL_UNIT_DURATION, STATISTIC | TL_COLUMN_TAIL,
    TL_MEMBER (Statistics, percentiles[1]) },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, STATISTIC | TL_COLUMN_MAXIMUM,
    TL_MEMBER (Statistics, percentiles[2]) },
  { "mean_ns", N_ ("Mean"), TL_UNIT_DURATION, STATISTIC, TL_MEMBER (Statistics, mean) },
  { "mean_count", N_ ("Calls per Frame"), TL_UNIT_PLAIN, STATISTIC, .get = get_calls },
  { "active_frames", N_ ("In Frames"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Statistics, n_active) },
  { NULL },
};

static TlSubject
get_point_subject (const TlTable *table, gconstpointer item)
{
  const TlSeriesPoint *point = item;

  return point->time.count > 0
             ? tl_subject_for_instance (table->snapshot, point->time.longest)
             : tl_subject_for_frame (table->snapshot, tl_snapshot_get_main_frame_kind (table->snapshot),
                                     point->index);
}

static TlSubject
get_statistics_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Statistics *) item)->longest);
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return tl_snapshot_has_frames (snapshot) && tl_snapshot_has_slices (snapshot);
}

static void
take_point (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer table)
{
  tl_vector_row (&((TlTable *) table)->items, TlSeriesPoint, frame)->time = *time;
}

/* The first of 1, 2, 4, 10, 20, 40 and so on that is above @time. */
static gint64
round_up (gint64 time)
{
  gint64 unit = 1;

  while (time / 10 >= unit)
    unit *= 10;

  return time < unit ? unit : time < 2 * unit ? 2 * unit : time < 4 * unit ? 4 * unit : 10 * unit;
}

static void
describe_series (TlTable *table)
{
  g_auto (TlDistribution) times = { 0 };
  g_autofree char *median_text = NULL, *max_text = NULL, *limit_text = NULL;
  guint n_over = 0, worst = 0;
  gint64 median;

  for (guint32 i = 0; i < table->items.len; i++)
    {
      const TlSeriesPoint *point = tl_vector_at (&table->items, i);

      worst = point->time.inclusive > times.max ? point->index : worst;
      tl_distribution_add (&times, point->time.inclusive, NULL);
    }
  if (times.max == 0)
    return;

  tl_distribution_get_percentiles (&times, (guint[]){ 50 }, &median, 1);
  for (guint32 i = 0; i < table->items.len; i++)
    n_over += tl_vector_row (&table->items, TlSeriesPoint, i)->time.inclusive > round_up (median);

  median_text = tl_format_duration (median);
  max_text = tl_format_duration (times.max);
  limit_text = tl_format_duration (round_up (median));
  tl_table_add_remark (table, _ ("The median per frame is %s, and the most is %s in frame %u."), median_text,
                       max_text, worst);
  if (median > 0 && n_over > 0)
    tl_table_add_remark (table, ngettext ("%u frame is over %s.", "%u frames are over %s.", n_over), n_over,
                         limit_text);
}

static void
add_self_time (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer sums)
{
  ((gint64 *) sums)[timer] += time->self;
}

/* Without --timer, it is the one with the most self time in the frames. */
static gboolean
choose_timer (TlRun *run, const GArray *frames, const TlTimerSet *timers, guint32 *timer, GError **error)
{
  tl_autopages gint64 *sums = NULL;

  if (tl_query_has (run->query, TL_OPTION_TIMER))
    return tl_timer_set_find_name (timers, tl_query_get (run->query, TL_OPTION_TIMER), timer, error);

  sums = tl_pages_new (gint64, timers->n_timers);
  tl_run_measure_frames (run, frames, timers, NULL, add_self_time, sums);
  *timer = 0;
  for (guint32 i = 1; i < timers->n_timers; i++)
    *timer = sums[i] > sums[*timer] ? i : *timer;
  tl_table_add_remark (run->table,
                       _ ("This is “%s”, which has the most self time. Choose another with --timer."),
                       timers->labels[*timer]->name);
  return TRUE;
}

static gboolean
collect_series (TlRun *run, GError **error)
{
  g_auto (TlTimerSet) timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);
  tl_autopages guint8 *wanted = tl_pages_new (guint8, timers.n_timers);
  g_autoptr (GArray) frames = tl_run_list_frames (run);
  guint32 timer;

  if (!choose_timer (run, frames, &timers, &timer, error))
    return FALSE;

  for (guint i = 0; i < frames->len; i++)
    *tl_table_add (run->table, TlSeriesPoint) =
        (TlSeriesPoint){ g_array_index (frames, TlChosenFrame, i).index,
                         g_array_index (frames, TlChosenFrame, i).span.from };

  wanted[timer] = TRUE;
  tl_run_measure_frames (run, frames, &timers, wanted, take_point, run->table);
  describe_series (run->table);
  return TRUE;
}

static void
add_to_sums (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer data)
{
  Sums *sums = (Sums *) data + timer;

  /* Ties go to the earliest, so that the order of the calls makes no difference. */
  if (sums->count == 0 || time->inclusive > sums->times.max
      || (time->inclusive == sums->times.max && time->longest.start < sums->longest.start))
    sums->longest = time->longest;

  sums->count += time->count;
  tl_distribution_add (&sums->times, time->inclusive, NULL);
}

/* The frames without the timer count as zeros, which rank below all the others. */
static Statistics
finish_sums (const Sums *sums, const char *name, guint64 n_frames)
{
  static const guint percents[] = { 50, 95, 100 };
  Statistics result = { name,
                        n_frames,
                        sums->times.count,
                        sums->count,
                        (gint64) ((sums->times.sum + n_frames / 2) / n_frames),
                        .longest = sums->longest };
  tl_autopages TlSortItem *sorted = tl_pages_new (TlSortItem, result.n_active);
  guint64 n_zeros = n_frames - result.n_active;

  for (guint64 i = 0; i < result.n_active; i++)
    sorted[i].key = sums->times.values[i];
  tl_sort (sorted, result.n_active);

  for (gsize i = 0; i < G_N_ELEMENTS (percents); i++)
    if (tl_nearest_rank (n_frames, percents[i]) >= n_zeros)
      result.percentiles[i] = (gint64) sorted[tl_nearest_rank (n_frames, percents[i]) - n_zeros].key;

  return result;
}

static gboolean
collect_statistics (TlRun *run, GError **error)
{
  g_autoptr (GPatternSpec) match = tl_pattern_new (tl_query_get (run->query, TL_OPTION_MATCH));
  g_auto (TlTimerSet) timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);
  tl_autopages guint8 *wanted = tl_pages_new (guint8, timers.n_timers);
  tl_autopages Sums *sums = tl_pages_new (Sums, timers.n_timers);
  g_autoptr (GArray) frames = tl_run_list_frames (run);

  for (guint32 i = 0; i < timers.n_timers; i++)
    wanted[i] = tl_pattern_match (match, timers.labels[i]->name);

  tl_run_measure_frames (run, frames, &timers, wanted, add_to_sums, sums);

  for (guint32 i = 0; i < timers.n_timers; i++)
    {
      if (sums[i].count > 0)
        *tl_table_add (run->table, Statistics) = finish_sums (&sums[i], timers.labels[i]->name, frames->len);
      tl_distribution_clear (&sums[i].times);
    }

  return TRUE;
}

const TlReport tl_timer_series_report = {
  .name = "timer-series",
  .title = N_ ("Per Frame"),
  .summary = N_ ("The time that one timer takes in each frame"),
  .schema = { series_columns, sizeof (TlSeriesPoint), get_point_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY) | TL_TAKES (TIMER),
  .is_listing = TRUE,
  .data = &tl_game_frames_table,
  .has_data = has_data,

  .run = collect_series,
};

const TlReport tl_timers_per_frame_report = {
  .name = "timers-per-frame",
  .title = N_ ("Per Frame"),
  .summary = N_ ("Percentiles of the time that each timer takes in a frame"),
  .schema = { statistics_columns, sizeof (Statistics), get_statistics_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY),
  .default_sort = "median_ns",
  .is_noisy = TRUE,
  .data = &tl_game_frames_table,
  .has_data = has_data,
  .run = collect_statistics,
};
