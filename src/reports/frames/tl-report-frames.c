/* The frames, and their statistics. */

#include <glib/gi18n.h>

#include "query/tl-distribution.h"
#include "reports/tl-reports.h"

typedef struct
{
  TlFrameKind kind;
  guint32 index;
  TlTime start;
  gint64 duration; /* TL_NO_VALUE if it is unfinished */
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
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Item, kind), .names = kind_names },
  { "index", N_ ("Frame"), TL_UNIT_PLAIN, TL_MEMBER (Item, index) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Item, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Item, duration) },
  { NULL },
};

static const TlColumnSpec statistics_columns[] = {
  { "name", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Statistics, longest.kind),
    .names = kind_names },
  { "count", N_ ("Frames"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Statistics, count) },
  { "mean_ns", N_ ("Mean"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Statistics, mean) },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Statistics, percentiles[0]) },
  { "p95_ns", N_ ("95th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL,
    TL_MEMBER (Statistics, percentiles[1]) },
  { "p99_ns", N_ ("99th Pct."), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL,
    TL_MEMBER (Statistics, percentiles[2]) },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM,
    TL_MEMBER (Statistics, percentiles[3]) },
  { NULL },
};

static Item
make_item (const TlSnapshot *snapshot, TlFrameKind kind, guint32 index)
{
  TlRange span = tl_snapshot_get_frame_span (snapshot, kind, index);

  return (Item){ kind, index, span.from, span.to != TL_TIME_OPEN ? span.to - span.from : TL_NO_VALUE };
}

static TlTime
get_start (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->start;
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
  for (TlFrameKind kind = 0; kind < TL_N_FRAME_KINDS; kind++)
    for (guint32 i = 0; i < run->snapshot->frames[kind].len; i++)
      if (tl_range_contains (run->when.range, make_item (run->snapshot, kind, i).start))
        *tl_table_add (run->table, Item) = make_item (run->snapshot, kind, i);

  tl_run_sort_items (run, get_start);
  return TRUE;
}

static gboolean
collect_statistics (TlRun *run, GError **error)
{
  static const guint percents[] = { 50, 95, 99, 100 };

  for (TlFrameKind kind = 0; kind < TL_N_FRAME_KINDS; kind++)
    {
      g_auto (TlDistribution) durations = { 0 };
      Statistics statistics = { 0 };

      for (guint32 i = 0; i < run->snapshot->frames[kind].len; i++)
        {
          Item item = make_item (run->snapshot, kind, i);

          if (item.duration == TL_NO_VALUE || !tl_range_contains (run->when.range, item.start))
            continue;
          if (item.duration >= durations.max)
            statistics.longest = item;
          tl_distribution_add (&durations, item.duration, NULL);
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
  .schema = { frame_columns, sizeof (Item), get_subject },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .data = &tl_game_frames_table,
  .has_data = tl_snapshot_has_frames,
  .run = collect_frames,
};

const TlReport tl_frame_stats_report = {
  .name = "frame-stats",
  .title = N_ ("Statistics"),
  .summary = N_ ("Percentiles of the frame time"),
  .schema = { statistics_columns, sizeof (Statistics), get_subject },
  .options = TL_TAKES_RANGE,
  .data = &tl_game_frames_table,
  .lead_metric = "mean_ns",
  .is_noisy = TRUE,
  .has_data = tl_snapshot_has_frames,
  .run = collect_statistics,
};
