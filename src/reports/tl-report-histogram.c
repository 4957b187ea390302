/* How durations and sizes are spread, in bins of equal width on a logarithmic scale. */

#include <glib/gi18n.h>

#include "query/tl-distribution.h"
#include "query/tl-timer-set.h"
#include "reports/files/tl-file-scan.h"
#include "reports/tl-reports.h"

#define MAX_BINS 48

typedef struct
{
  gint64 from;
  gint64 to;
  guint64 count;
  gint64 longest_duration;
  TlInstance longest;
} Bin;

static const TlColumnSpec columns[] = {
  { "from_ns", N_ ("From"), TL_UNIT_DURATION, TL_MEMBER (Bin, from) },
  { "to_ns", N_ ("To"), TL_UNIT_DURATION, TL_MEMBER (Bin, to) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (Bin, count) },
  { NULL },
};

static const TlColumnSpec size_columns[] = {
  { "from_bytes", N_ ("From"), TL_UNIT_BYTES, TL_MEMBER (Bin, from) },
  { "to_bytes", N_ ("To"), TL_UNIT_BYTES, TL_MEMBER (Bin, to) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (Bin, count) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  const Bin *bin = item;

  return bin->count > 0 ? tl_subject_for_longest (table->snapshot, bin->longest) : TL_NO_SUBJECT;
}

static inline void
count_slice (Bin *buckets, const TlSlice *slice, guint track, gint64 duration)
{
  Bin *bucket = &buckets[tl_distribution_get_bucket (duration)];

  if (bucket->count++ == 0 || duration > bucket->longest_duration)
    {
      bucket->longest_duration = duration;
      bucket->longest = tl_instance_of (slice, track);
    }
}

static void
add_bins (TlTable *table, const Bin *buckets)
{
  guint first = 0, last = TL_DISTRIBUTION_BUCKETS - 1, step = 1;

  while (first <= last && buckets[first].count == 0)
    first++;
  while (first < last && buckets[last].count == 0)
    last--;
  while (first <= last && last / step - first / step >= MAX_BINS)
    step *= 2;

  for (first -= first % step; first <= last; first += step)
    {
      Bin *bin = tl_table_add (table, Bin);

      bin->from = tl_distribution_get_bucket_start (first);
      bin->to = tl_distribution_get_bucket_start (first + step);
      for (guint i = first; i < first + step; i++)
        {
          bin->count += buckets[i].count;
          bin->longest = buckets[i].count > 0 ? buckets[i].longest : bin->longest;
        }
    }
}

static gboolean
collect_slices (TlRun *run, GError **error)
{
  const char *name = tl_query_get (run->query, TL_OPTION_TIMER);
  g_auto (TlTimerSet) timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);
  g_autofree Bin *buckets = g_new0 (Bin, TL_DISTRIBUTION_BUCKETS);
  guint32 wanted = 0;

  if (name != NULL && !tl_timer_set_find_name (&timers, name, &wanted, error))
    return FALSE;

  for (guint track = 0; track < run->snapshot->tracks->len; track++)
    {
      const TlTrackView *view = tl_snapshot_get_track (run->snapshot, track);

      for (guint lane = 0; lane < view->n_lanes && tl_run_takes_track (run, view); lane++)
        {
          TlLaneIter iter;

          if (g_cancellable_is_cancelled (run->cancellable))
            return TRUE;

          tl_lane_iter_init (&iter, &view->lanes[lane],
                             tl_lane_view_seek (&view->lanes[lane], run->when.range.from));
          for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->start < run->when.range.to;
               tl_lane_iter_advance (&iter))
            if ((name == NULL || tl_timer_set_find_slice (&timers, slice) == wanted)
                && tl_slice_is_finished (slice) && tl_when_overlaps (&run->when, slice->start, slice->end))
              count_slice (buckets, slice, track, tl_when_clip (&run->when, slice->start, slice->end));
        }
    }

  add_bins (run->table, buckets);
  return TRUE;
}

static gboolean
collect_frames (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree Bin *buckets = g_new0 (Bin, TL_DISTRIBUTION_BUCKETS);
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  guint track = tl_snapshot_find_track (snapshot, &tl_frame_track_types[kind], TL_ANY_THREAD);

  for (guint32 i = 0; i < snapshot->frames[kind].len; i++)
    {
      TlRange span = tl_snapshot_get_frame_span (snapshot, kind, i);

      if (span.to != TL_TIME_OPEN && tl_range_contains (run->when.range, span.from))
        count_slice (buckets, &(TlSlice){ span.from, span.to, i }, track, span.to - span.from);
    }

  add_bins (run->table, buckets);
  return TRUE;
}

static gboolean
collect_transfers (TlRun *run, GError **error)
{
  g_autofree Bin *buckets = g_new0 (Bin, TL_DISTRIBUTION_BUCKETS);
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  TlFileStep step;

  gboolean counts_sizes = run->table->schema->columns == size_columns;

  scan.kinds = 1 << TL_FILE_READ | 1 << TL_FILE_WRITE;
  if (!tl_query_get_file_op_kinds (run->query, &scan.kinds, error))
    return FALSE;
  while (tl_file_scan_next (&scan, &step))
    if (step.is_chosen && step.outcome.finished && (counts_sizes || !step.source->lacks_durations))
      count_slice (buckets, &(TlSlice){ step.op->start, step.outcome.end, step.row },
                   tl_instance_for_file_op (run->snapshot, step.row).track,
                   counts_sizes ? (gint64) MIN (step.op->kind == TL_FILE_MAP ? step.op->size
                                                                             : step.outcome.transferred,
                                                G_MAXINT64 / 2)
                                : step.duration);
  add_bins (run->table, buckets);
  return TRUE;
}

const TlReport tl_histogram_report = {
  .name = "histogram",
  .title = N_ ("Durations"),
  .summary = N_ ("How many slices take each length of time"),
  .schema = { columns, sizeof (Bin), get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (TIMER),
  .data = &tl_labels_table,
  .has_data = tl_snapshot_has_slices,
  .run = collect_slices,
};

const TlReport tl_frame_histogram_report = {
  .name = "frame-histogram",
  .title = N_ ("Frame Times"),
  .summary = N_ ("How many frames take each length of time"),
  .schema = { columns, sizeof (Bin), get_subject },
  .options = TL_TAKES_RANGE,
  .data = &tl_game_frames_table,
  .has_data = tl_snapshot_has_frames,
  .run = collect_frames,
};

const TlReport tl_file_sizes_report = {
  .name = "file-sizes",
  .title = N_ ("Sizes"),
  .summary = N_ ("How many reads and writes have each size"),
  .schema = { size_columns, sizeof (Bin), get_subject },
  .options = TL_TAKES_FILE_OPS | TL_TAKES (KIND),
  .check = tl_file_ops_check,
  .data = &tl_file_ops_table,
  .run = collect_transfers,
};

const TlReport tl_file_latencies_report = {
  .name = "file-latencies",
  .title = N_ ("Latencies"),
  .summary = N_ ("How many reads and writes take each length of time"),
  .schema = { columns, sizeof (Bin), get_subject },
  .options = TL_TAKES_FILE_OPS | TL_TAKES (KIND),
  .check = tl_file_ops_check,
  .data = &tl_file_ops_table,
  .has_data = tl_snapshot_has_file_durations,
  .run = collect_transfers,
};
