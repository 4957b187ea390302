#include <glib/gi18n.h>

#include "base/text/tl-pattern.h"
#include "reports/slices/tl-timer-groups.h"
#include "reports/slices/tl-timer-index.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  const char *category;
  guint64 count;
  guint64 unfinished;
  gint64 total, inclusive, self, min, median, p95, max;
  TlInstance longest;
  guint depth;
} Timer;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Timer, name) },
  { "category", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR, TL_MEMBER (Timer, category) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Timer, count) },
  { "unfinished", N_ ("Unfinished"), TL_UNIT_COUNT, TL_COLUMN_MINOR, TL_MEMBER (Timer, unfinished) },
  { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_MINOR,
    TL_MEMBER (Timer, total) },
  { "inclusive_ns", N_ ("Inclusive"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Timer, inclusive) },
  { "self_ns", N_ ("Self"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Timer, self) },
  { "min_ns", N_ ("Shortest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MINOR,
    TL_MEMBER (Timer, min) },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Timer, median) },
  { "p95_ns", N_ ("95th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL,
    TL_MEMBER (Timer, p95) },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM,
    TL_MEMBER (Timer, max) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Timer, depth) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Timer *) item)->longest);
}

static Timer
finish_stat (const TlTimerStat *stat, const TlLabel *label)
{
  static const guint percents[] = { 50, 95 };
  const TlDistribution *durations = &stat->durations;
  gint64 percentiles[G_N_ELEMENTS (percents)] = { TL_NO_VALUE, TL_NO_VALUE };

  if (durations->count > 0)
    tl_distribution_get_percentiles (durations, percents, percentiles, G_N_ELEMENTS (percents));

  return (Timer){ .name = label->name,
                  .category = label->category,
                  .count = durations->count,
                  .unfinished = stat->n_unfinished,
                  .total = durations->sum,
                  .inclusive = (gint64) (durations->sum - stat->recursive),
                  .self = (gint64) (durations->sum - stat->in_children),
                  .min = durations->count > 0 ? durations->min : TL_NO_VALUE,
                  .median = percentiles[0],
                  .p95 = percentiles[1],
                  .max = durations->count > 0 ? durations->max : TL_NO_VALUE,
                  .longest = stat->longest };
}

static void
collect_by_name (TlRun *run)
{
  g_auto (TlTimerSet) timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME_AND_CATEGORY);
  g_auto (TlTimerStats) stats = tl_timer_stats_make (&timers, tl_query_has (run->query, TL_OPTION_EXACT));

  TlRun on_any = *run;

  /* The index covers all tracks. No timer runs on both kinds of processor, so its longest slice says which.
   */
  on_any.processor = TL_ON_ANY;
  tl_timer_index_query (&on_any, &stats);
  for (guint32 i = 0; i < timers.n_timers; i++)
    {
      const TlTimerStat *stat = &stats.by_timer[i];

      if (stat->durations.count + stat->n_unfinished > 0
          && tl_run_takes_processor (run, tl_snapshot_get_track (run->snapshot, stat->longest.track))
          && tl_run_takes_timer (run, timers.labels[i]))
        *tl_table_add (run->table, Timer) = finish_stat (stat, timers.labels[i]);
    }
}

static void
make_item (gconstpointer data, gpointer item)
{
  const TlTimerGroup *group = data;
  Timer *timer = item;

  *timer = finish_stat (&group->stat, &(TlLabel){ .name = group->group.name });
  timer->depth = group->group.depth;
}

/* Only the default grouping has an index, which makes it far quicker. */
static gboolean
collect (TlRun *run, GError **error)
{
  if (!tl_query_has (run->query, TL_OPTION_BY))
    collect_by_name (run);
  else if (tl_timer_groups_collect (run, make_item, error))
    tl_table_omit_column (run->table, "category");
  else
    return FALSE;

  if (!run->table->is_nested)
    tl_table_omit_column (run->table, "depth");
  return TRUE;
}

const TlReport tl_timers_report = {
  .name = "timers",
  .title = N_ ("Timers"),
  .summary = N_ ("The time spent in slices of each name"),
  .schema = { columns, sizeof (Timer), get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (ON) | TL_TAKES (CATEGORY) | TL_TAKES (EXACT)
             | TL_TAKES (BY) | TL_TAKES (TIMER),
  .default_sort = "inclusive_ns",
  .lead_metric = "self_ns",
  .is_noisy = TRUE,
  .data = &tl_labels_table,
  .has_data = tl_snapshot_has_slices,
  .check = tl_timer_groups_check,
  .prepare = tl_timer_index_update,
  .run = collect,
};
