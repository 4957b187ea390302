#include <glib/gi18n.h>

#include "base/tl-pages.h"
#include "base/tl-pattern.h"
#include "model/tl-walk.h"
#include "reports/tl-distribution.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  const char *category;
  guint64 count;
  guint64 unfinished;
  gint64 total, inclusive, self, min, median, p95, max;
  TlSlice longest;
  int longest_track;
} Timer;

typedef struct
{
  guint n_running;   /* finished instances that enclose the walk's position */
  guint64 recursive; /* time spent inside another instance */
  guint64 in_children;
  TlDistribution durations;
  Timer timer;
} Tally;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "category", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "unfinished", N_ ("Unfinished"), TL_UNIT_COUNT, TL_COLUMN_MINOR },
  { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_MINOR },
  { "inclusive_ns", N_ ("Inclusive"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "self_ns", N_ ("Self"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "min_ns", N_ ("Shortest"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "p95_ns", N_ ("95th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Timer *timer = item;
  gboolean known = timer->count > 0;

  tl_row_set (row, tl_cell_text (timer->name), tl_cell_text (timer->category), tl_cell_uint (timer->count),
              tl_cell_uint (timer->unfinished), tl_cell_int (timer->total), tl_cell_int (timer->inclusive),
              tl_cell_int (timer->self), tl_cell_if (known, tl_cell_int (timer->min)),
              tl_cell_if (known, tl_cell_int (timer->median)), tl_cell_if (known, tl_cell_int (timer->p95)),
              tl_cell_if (known, tl_cell_int (timer->max)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  const Timer *timer = item;

  return tl_subject_for_slice (table->snapshot, timer->longest_track, timer->longest.start,
                               tl_slice_get_item (&timer->longest));
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->n_slices > 0;
}

/* Labels with the same name and category share a tally. */
static Tally **
group_labels (const TlRun *run, TlColumn *tallies)
{
  Tally **by_label = tl_pages_new (Tally *, run->snapshot->n_labels);
  g_autoptr (GString) key = g_string_new (NULL);
  g_auto (TlPool) keys;

  tl_pool_init (&keys);
  for (guint32 i = 0; i < run->snapshot->n_labels; i++)
    {
      const TlLabel *label = tl_trace_get_label (run->snapshot->trace, i);
      guint32 id;

      g_string_append (g_string_append_c (g_string_assign (key, label->category), '\0'), label->name);
      id = tl_pool_add (&keys, key->str, key->len);
      if (id > tallies->len)
        *tl_column_add (tallies, Tally) =
            (Tally){ .durations = TL_DISTRIBUTION_INIT, .timer = { label->name, label->category } };
      by_label[i] = tl_column_at (tallies, id - 1);
    }

  return by_label;
}

static void
tally_track (const TlRun *run, int index, Tally *const *by_label, TlArena *buckets)
{
  const TlTrackView *track = tl_snapshot_get_track (run->snapshot, index);
  const TlRange range = run->range;
  g_auto (TlWalk) walk = tl_walk_begin (track, range);
  g_autofree Tally **stack = g_new (Tally *, track->n_lanes + 1);
  Tally ignored = { 0 };
  guint height = 0, depth, step = 0;
  TlSlice slice;

  stack[0] = &ignored;
  while (tl_walk_next (&walk, &slice, &depth) && !tl_run_should_stop (run, ++step))
    {
      Tally *tally = by_label[tl_slice_get_item (&slice)];
      gint64 duration = tl_range_clip (range, slice.start, slice.end);

      while (height > depth)
        stack[height--]->n_running--;

      if (G_UNLIKELY (!tl_range_overlaps (range, slice.start, slice.end)))
        tally = &ignored;
      else
        {
          if (G_UNLIKELY (duration > tally->durations.max || tally->durations.count == 0))
            {
              tally->timer.longest = slice;
              tally->timer.longest_track = index;
            }
          stack[height]->in_children += duration;

          if (G_LIKELY (tl_slice_is_finished (&slice)))
            {
              tl_distribution_add (&tally->durations, duration, buckets);
              tally->recursive += tally->n_running > 0 ? duration : 0;
            }
          else
            {
              tally->timer.unfinished++;
              tally = &ignored;
            }
        }

      tally->n_running++;
      stack[++height] = tally;
    }

  while (height > 0)
    stack[height--]->n_running--;
}

static Timer
finish_tally (const Tally *tally)
{
  static const guint percents[] = { 50, 95 };
  gint64 percentiles[G_N_ELEMENTS (percents)] = { 0 };
  Timer timer = tally->timer;

  if (tally->durations.count > 0)
    tl_distribution_get_percentiles (&tally->durations, percents, percentiles, G_N_ELEMENTS (percents));

  timer.count = tally->durations.count;
  timer.total = tally->durations.sum;
  timer.inclusive = (gint64) (timer.total - tally->recursive);
  timer.self = (gint64) (timer.total - tally->in_children);
  timer.min = tally->durations.min;
  timer.median = percentiles[0];
  timer.p95 = percentiles[1];
  timer.max = tally->durations.max;
  return timer;
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlColumn) tallies = TL_COLUMN_INIT (Tally);
  g_auto (TlArena) buckets = { 0 };
  tl_autopages Tally **by_label = group_labels (run, &tallies);

  for (guint i = 0; i < run->snapshot->tracks->len; i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
      tally_track (run, (int) i, by_label,
                   tl_query_get (run->query, TL_OPTION_EXACT) != NULL ? NULL : &buckets);

  for (guint32 i = 0; i < tallies.len; i++)
    {
      Tally *tally = tl_column_at (&tallies, i);

      if (tally->durations.count + tally->timer.unfinished > 0
          && tl_pattern_match (run->category, tally->timer.category))
        *tl_table_add (run->table, Timer) = finish_tally (tally);
      tl_distribution_clear (&tally->durations);
    }

  return TRUE;
}

const TlReport tl_timers_report = {
  .name = "timers",
  .title = N_ ("Timers"),
  .summary = N_ ("The time spent in slices of each name"),
  .schema = { columns, sizeof (Timer), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY) | TL_TAKES (EXACT),
  .default_sort = "inclusive_ns",
  .has_data = has_data,
  .run = collect,
};
