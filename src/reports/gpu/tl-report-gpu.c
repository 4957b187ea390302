/* GPU operations one by one, by kernel, and by device. */

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-units.h"
#include "reports/gpu/tl-gpu-scan.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  guint64 count, n_launched;
  gint64 total, median, p95, max, latency;
  TlInstance longest;
} Kernel;

typedef struct
{
  const TlCustomTrack *queue;
  TlRange span;
  gint64 length; /* of the span, without the gaps of the run */
  gint64 busy, copy_time;
  guint64 n_ops, n_unlaunched, copy_bytes;
  TlInstance first;
} Usage;

static const TlColumnSpec op_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "kind", N_ ("Kind"), TL_UNIT_TEXT },
  { "process", N_ ("Process"), TL_UNIT_PLAIN, TL_COLUMN_MINOR },
  { "device", N_ ("GPU"), TL_UNIT_PLAIN },
  { "queue", N_ ("Queue"), TL_UNIT_PLAIN },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES },
  { "launched_by", N_ ("Launched By"), TL_UNIT_TEXT },
  { "launch_latency_ns", N_ ("Launch Latency"), TL_UNIT_DURATION },
  { "bytes_per_second", N_ ("Per Second"), TL_UNIT_BYTES, TL_COLUMN_MINOR },
  { NULL },
};

static const TlColumnSpec kernel_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "p95_ns", N_ ("95th Percentile"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM },
  { "mean_launch_latency_ns", N_ ("Mean Launch Latency"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { NULL },
};

static const TlColumnSpec usage_columns[] = {
  { "process", N_ ("Process"), TL_UNIT_PLAIN },
  { "device", N_ ("GPU"), TL_UNIT_PLAIN, TL_COLUMN_KEY },
  { "busy_ns", N_ ("Busy"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "span_ns", N_ ("Span"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "busy_percent", N_ ("Busy Share"), TL_UNIT_PERCENT, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "operations", N_ ("Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "without_launch", N_ ("Without a Launch"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "copy_bytes", N_ ("Copied"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "copy_bytes_per_second", N_ ("Copied per Second"), TL_UNIT_BYTES,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { "source", N_ ("Source"), TL_UNIT_TEXT },
  { NULL },
};

static TlCell
id_cell (guint64 id)
{
  return tl_cell_if (id != TL_UNKNOWN_ID, tl_cell_uint (id));
}

static TlCell
rate_cell (guint64 bytes, gint64 time)
{
  return bytes != TL_UNKNOWN_ID && time > 0
             ? tl_cell_uint ((guint64) MIN ((double) bytes * 1e9 / (double) time, 0x1p63))
             : TL_NULL_CELL;
}

static void
fill_op (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlTrace *trace = table->snapshot->trace;
  const TlGpuOp *op = tl_snapshot_get_gpu_op (table->snapshot, *(const guint32 *) item);
  const TlCustomTrack *queue = tl_gpu_op_get_queue (op, table->snapshot);

  tl_row_set (row, tl_cell_text (tl_trace_get_label (trace, op->slice.item)->name),
              tl_cell_text (tl_gpu_op_kind_get_name (op->kind)), id_cell (queue->process),
              id_cell (queue->device), id_cell (queue->queue), tl_table_time (table, op->slice.start),
              tl_cell_int (op->end - op->slice.start), id_cell (op->bytes),
              tl_cell_text (
                  op->launch.track != TL_NO_TRACK ? tl_trace_get_label (trace, op->launch.item)->name : NULL),
              op->launch.start != TL_TIME_OPEN ? tl_cell_int (op->slice.start - op->launch.start)
                                               : TL_NULL_CELL,
              rate_cell (op->bytes, op->end - op->slice.start));
}

static TlSubject
get_op_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot,
                                  tl_snapshot_get_gpu_op (table->snapshot, *(const guint32 *) item)->slice);
}

static gboolean
collect_ops (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->gpu_ops.len; i++)
    if (tl_run_takes_gpu_op (run, tl_snapshot_get_gpu_op (run->snapshot, i)))
      *tl_table_add (run->table, guint32) = i;
  return TRUE;
}

static void
fill_kernel (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Kernel *kernel = item;

  tl_row_set (row, tl_cell_text (kernel->name), tl_cell_uint (kernel->count), tl_cell_int (kernel->total),
              tl_cell_int (kernel->median), tl_cell_int (kernel->p95), tl_cell_int (kernel->max),
              tl_cell_if (kernel->n_launched > 0, tl_cell_int (kernel->latency)));
}

static TlSubject
get_kernel_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Kernel *) item)->longest);
}

static gint64
get_duration (const TlRun *run, guint32 row)
{
  const TlGpuOp *op = tl_snapshot_get_gpu_op (run->snapshot, row);

  return tl_when_clip (&run->when, op->slice.start, op->end);
}

/* @ops has those of one name, the shortest first. */
static void
add_kernel (TlRun *run, const TlSortItem *ops, guint32 count)
{
  const TlGpuOp *longest = tl_snapshot_get_gpu_op (run->snapshot, ops[count - 1].row);
  Kernel kernel = { tl_trace_get_label (run->snapshot->trace, longest->slice.item)->name,
                    count,
                    .median = get_duration (run, ops[tl_nearest_rank (count, 50)].row),
                    .p95 = get_duration (run, ops[tl_nearest_rank (count, 95)].row),
                    .max = get_duration (run, ops[count - 1].row),
                    .longest = longest->slice };
  __int128 latency = 0, total = 0;

  for (guint32 i = 0; i < count; i++)
    {
      const TlGpuOp *op = tl_snapshot_get_gpu_op (run->snapshot, ops[i].row);

      total += get_duration (run, ops[i].row);
      kernel.n_launched += op->launch.start != TL_TIME_OPEN;
      latency += op->launch.start != TL_TIME_OPEN ? op->slice.start - op->launch.start : 0;
    }
  kernel.total = (gint64) MIN (total, G_MAXINT64);
  kernel.latency = (gint64) (latency / (gint64) MAX (kernel.n_launched, 1));
  *tl_table_add (run->table, Kernel) = kernel;
}

static gboolean
collect_kernels (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  tl_autopages TlSortItem *ops = tl_pages_new (TlSortItem, snapshot->gpu_ops.len);
  guint32 count = 0;

  for (guint32 i = 0; i < snapshot->gpu_ops.len; i++)
    if (tl_snapshot_get_gpu_op (snapshot, i)->kind == TL_GPU_KERNEL
        && tl_run_takes_gpu_op (run, tl_snapshot_get_gpu_op (snapshot, i)))
      ops[count++] = (TlSortItem){ get_duration (run, i), i };
  tl_sort (ops, count);
  for (guint32 i = 0; i < count; i++)
    ops[i].key = (guintptr) tl_trace_get_label (snapshot->trace,
                                                tl_snapshot_get_gpu_op (snapshot, ops[i].row)->slice.item)
                     ->name;
  tl_sort (ops, count);

  for (guint32 first = 0, end = 0; first < count; first = end)
    {
      while (end < count && ops[end].key == ops[first].key)
        end++;
      add_kernel (run, ops + first, end - first);
    }
  return TRUE;
}

static void
fill_usage (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Usage *usage = item;

  tl_row_set (row, id_cell (usage->queue->process), id_cell (usage->queue->device), tl_cell_int (usage->busy),
              tl_cell_int (usage->length),
              tl_cell_real (100.0 * (double) usage->busy / (double) MAX (usage->length, 1)),
              tl_cell_uint (usage->n_ops), tl_cell_uint (usage->n_unlaunched),
              tl_cell_if (usage->copy_bytes > 0, tl_cell_uint (usage->copy_bytes)),
              rate_cell (usage->copy_bytes, usage->copy_time), tl_cell_text (usage->queue->source_name));
}

static TlSubject
get_usage_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot, ((const Usage *) item)->first);
}

static gboolean
collect_usage (TlRun *run, GError **error)
{
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);
  gboolean has_sources = FALSE;

  while (tl_gpu_scan_next (&scan))
    {
      const TlGpuOp *op = scan.op;
      Usage *usage;

      if (scan.device == run->table->items.len)
        *tl_table_add (run->table, Usage) =
            (Usage){ tl_gpu_op_get_queue (op, run->snapshot), scan.span, .first = op->slice };
      usage = tl_vector_at (&run->table->items, scan.device);
      usage->busy += MAX (tl_when_clip (&run->when, MAX (scan.span.from, scan.busy_until), scan.span.to), 0);
      usage->span.to = MAX (usage->span.to, scan.span.to);
      usage->length = tl_when_clip (&run->when, usage->span.from, usage->span.to);
      has_sources |= usage->queue->source_name != NULL;
      usage->n_ops++;
      usage->n_unlaunched += op->launch.start == TL_TIME_OPEN;
      if (op->kind == TL_GPU_COPY && op->bytes != TL_UNKNOWN_ID)
        {
          usage->copy_bytes += op->bytes;
          usage->copy_time = MIN (usage->copy_time + op->end - op->slice.start, G_MAXINT64 / 2);
        }
    }
  if (!has_sources)
    tl_table_omit_column (run->table, "source");
  return TRUE;
}

const TlReport tl_gpu_ops_report = {
  .name = "gpu-ops",
  .title = N_ ("Operations"),
  .summary = N_ ("Each kernel, copy and fill on a GPU"),
  .schema = { op_columns, sizeof (guint32), fill_op, get_op_subject },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_gpu_ops,
  .run = collect_ops,
};

const TlReport tl_kernels_report = {
  .name = "kernels",
  .title = N_ ("Kernels"),
  .summary = N_ ("The time spent in GPU kernels of each name"),
  .schema = { kernel_columns, sizeof (Kernel), fill_kernel, get_kernel_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "total_ns",
  .hint = "gpu-ops",
  .is_noisy = TRUE,
  .has_data = tl_snapshot_has_gpu_ops,
  .run = collect_kernels,
};

const TlReport tl_gpu_usage_report = {
  .name = "gpu-usage",
  .title = N_ ("Usage"),
  .summary = N_ ("How busy each process kept each GPU"),
  .schema = { usage_columns, sizeof (Usage), fill_usage, get_usage_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "busy_ns",
  .hint = "gpu-ops",
  .has_data = tl_snapshot_has_gpu_ops,
  .run = collect_usage,
};
