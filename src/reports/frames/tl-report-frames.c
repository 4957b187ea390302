/* The frames, and their statistics. */

#include <glib/gi18n.h>

#include "query/tl-distribution.h"
#include "reports/tl-reports.h"

typedef struct
{
  TlFrameKind kind;
  guint32 index;
} Item;

typedef struct
{
  Item longest;
  guint64 count;
  gint64 mean;
  gint64 percentiles[4];
} Statistics;

static const char *const kind_names[] = { "game", "rendering" };

static const TlColumnSpec frame_columns[] = {
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "index", N_ ("Frame"), TL_UNIT_PLAIN },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION },
  { NULL },
};

static const TlColumnSpec statistics_columns[] = {
  { "name", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Frames"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "mean_ns", N_ ("Mean"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "p95_ns", N_ ("95th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL },
  { "p99_ns", N_ ("99th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM },
  { NULL },
};

static TlTime
get_start (const TlSnapshot *snapshot, gconstpointer data)
{
  const Item *item = data;

  return tl_snapshot_get_frame_span (snapshot, item->kind, item->index).from;
}

static TlCell
get_duration (const TlSnapshot *snapshot, const Item *item)
{
  TlRange span = tl_snapshot_get_frame_span (snapshot, item->kind, item->index);

  return span.to != TL_TIME_OPEN ? tl_cell_int (span.to - span.from) : TL_NULL_CELL;
}

static void
fill_frame (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;

  tl_row_set (row, tl_cell_text (kind_names[item->kind]), tl_cell_uint (item->index),
              tl_table_time (table, get_start (table->snapshot, item)), get_duration (table->snapshot, item));
}

static void
fill_statistics (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Statistics *item = data;

  tl_row_set (row, tl_cell_text (kind_names[item->longest.kind]), tl_cell_uint (item->count),
              tl_cell_int (item->mean), tl_cell_int (item->percentiles[0]),
              tl_cell_int (item->percentiles[1]), tl_cell_int (item->percentiles[2]),
              tl_cell_int (item->percentiles[3]));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  const Item *item = data;

  return tl_subject_for_frame (table->snapshot, item->kind, item->index);
}

static gboolean
collect_frames (TlRun *run, GError **error)
{
  for (Item item = { 0 }; item.kind < TL_N_FRAME_KINDS; item.kind++)
    for (item.index = 0; item.index < run->snapshot->frames[item.kind].len; item.index++)
      if (tl_range_contains (run->when.range, get_start (run->snapshot, &item)))
        *tl_table_add (run->table, Item) = item;

  tl_run_sort_by_time (run, get_start);
  return TRUE;
}

static gboolean
collect_statistics (TlRun *run, GError **error)
{
  static const guint percents[] = { 50, 95, 99, 100 };

  for (Item item = { 0 }; item.kind < TL_N_FRAME_KINDS; item.kind++)
    {
      g_auto (TlDistribution) durations = { 0 };
      Statistics statistics = { 0 };

      for (item.index = 0; item.index < run->snapshot->frames[item.kind].len; item.index++)
        {
          TlCell duration = get_duration (run->snapshot, &item);

          if (duration.kind == TL_CELL_NULL
              || !tl_range_contains (run->when.range, get_start (run->snapshot, &item)))
            continue;
          if (duration.integer >= durations.max)
            statistics.longest = item;
          tl_distribution_add (&durations, duration.integer, NULL);
        }

      if (durations.count == 0)
        continue;

      statistics.count = durations.count;
      statistics.mean = (gint64) ((durations.sum + durations.count / 2) / durations.count);
      tl_distribution_get_percentiles (&durations, percents, statistics.percentiles, G_N_ELEMENTS (percents));
      *tl_table_add (run->table, Statistics) = statistics;
    }

  return TRUE;
}

const TlReport tl_frames_report = {
  .name = "frames",
  .title = N_ ("Frames"),
  .summary = N_ ("Each game and rendering frame"),
  .schema = { frame_columns, sizeof (Item), fill_frame, get_subject },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_frames,
  .run = collect_frames,
};

const TlReport tl_frame_stats_report = {
  .name = "frame-stats",
  .title = N_ ("Statistics"),
  .summary = N_ ("Percentiles of the frame time"),
  .schema = { statistics_columns, sizeof (Statistics), fill_statistics, get_subject },
  .options = TL_TAKES_RANGE,
  .hint = "frames",
  .lead_metric = "mean_ns",
  .is_noisy = TRUE,
  .has_data = tl_snapshot_has_frames,
  .run = collect_statistics,
};
