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
  guint64 process;
  guint64 device;
  const char *part;
  TlRange span;
  gint64 length; /* of the span, without the gaps of the run */
  gint64 busy, copy_time, compute, communication, overlap;
  guint64 n_ops, n_unlaunched, copy_bytes;
  TlInstance first;
} Usage;

typedef struct
{
  const char *name, *kind, *launched_by;
  guint64 process, device, queue, bytes, rate;
  TlTime start;
  gint64 duration, latency;
} Operation;

static guint64
get_rate (guint64 bytes, gint64 time)
{
  return bytes != TL_UNKNOWN_ID && time > 0 ? (guint64) MIN ((double) bytes * 1e9 / (double) time, 0x1p63)
                                            : TL_UNKNOWN_ID;
}

static void
load_op (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlSnapshot *snapshot = table->snapshot;
  const TlGpuOp *op = tl_snapshot_get_gpu_op (snapshot, *(const guint32 *) item);
  const TlTrackInfo *queue = tl_gpu_op_get_queue (op, snapshot);

  *(Operation *) record = (Operation){
    .name = tl_trace_get_label (snapshot->trace, op->slice.item)->name,
    .kind = tl_gpu_op_kind_get_name (op->kind),
    .launched_by =
        op->launch.track != TL_NO_TRACK ? tl_trace_get_label (snapshot->trace, op->launch.item)->name : NULL,
    .process = tl_snapshot_get_process (snapshot, queue->process)->id,
    .device = queue->device,
    .queue = queue->queue,
    .bytes = op->bytes,
    .rate = get_rate (op->bytes, op->end - op->slice.start),
    .start = op->slice.start,
    .duration = op->end - op->slice.start,
    .latency = op->launch.start != TL_TIME_OPEN ? op->slice.start - op->launch.start : TL_NO_VALUE,
  };
}

static TlCell
get_busy_share (gconstpointer item, TlRow *row)
{
  const Usage *usage = item;

  return tl_cell_real (100.0 * (double) usage->busy / (double) MAX (usage->length, 1));
}

static TlCell
get_copy_rate (gconstpointer item, TlRow *row)
{
  guint64 rate = get_rate (((const Usage *) item)->copy_bytes, ((const Usage *) item)->copy_time);

  return tl_cell_if (rate != TL_UNKNOWN_ID, tl_cell_uint (rate));
}

static const TlColumnSpec op_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Operation, name) },
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_MEMBER (Operation, kind) },
  { "process", N_ ("Process"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Operation, process) },
  { "device", N_ ("GPU"), TL_UNIT_PLAIN, TL_MEMBER (Operation, device) },
  { "queue", N_ ("Queue"), TL_UNIT_PLAIN, TL_MEMBER (Operation, queue) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Operation, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Operation, duration) },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_MEMBER (Operation, bytes) },
  { "launched_by", N_ ("Launched By"), TL_UNIT_TEXT, TL_MEMBER (Operation, launched_by) },
  { "launch_latency_ns", N_ ("Launch Latency"), TL_UNIT_DURATION, TL_MEMBER (Operation, latency) },
  { "bytes_per_second", N_ ("Per Second"), TL_UNIT_BYTES, TL_COLUMN_MINOR, TL_MEMBER (Operation, rate) },
  { NULL },
};

static const TlColumnSpec kernel_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Kernel, name) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Kernel, count) },
  { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Kernel, total) },
  { "median_ns", N_ ("Median"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Kernel, median) },
  { "p95_ns", N_ ("95th Percentile"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_TAIL, TL_MEMBER (Kernel, p95) },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM,
    TL_MEMBER (Kernel, max) },
  { "mean_launch_latency_ns", N_ ("Mean Launch Latency"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC, TL_MEMBER (Kernel, latency) },
  { NULL },
};

static const TlColumnSpec usage_columns[] = {
  { "process", N_ ("Process"), TL_UNIT_PLAIN, TL_MEMBER (Usage, process) },
  { "device", N_ ("GPU"), TL_UNIT_PLAIN, TL_COLUMN_KEY, TL_MEMBER (Usage, device) },
  { "busy_ns", N_ ("Busy"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Usage, busy) },
  { "span_ns", N_ ("Span"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Usage, length) },
  { "busy_percent", N_ ("Busy Share"), TL_UNIT_PERCENT, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    .get = get_busy_share },
  { "operations", N_ ("Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Usage, n_ops) },
  { "without_launch", N_ ("Without a Launch"), TL_UNIT_COUNT, TL_COLUMN_METRIC,
    TL_MEMBER (Usage, n_unlaunched) },
  { "copy_bytes", N_ ("Copied"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_NONZERO,
    TL_MEMBER (Usage, copy_bytes) },
  { "copy_bytes_per_second", N_ ("Copied per Second"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    .get = get_copy_rate },
  { "source", N_ ("Source"), TL_UNIT_TEXT, TL_MEMBER (Usage, part) },
  { "compute_ns", N_ ("Compute"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Usage, compute) },
  { "communication_ns", N_ ("Communication"), TL_UNIT_DURATION, TL_COLUMN_METRIC,
    TL_MEMBER (Usage, communication) },
  { "overlap_ns", N_ ("Both at Once"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Usage, overlap) },
  { NULL },
};

static TlSubject
get_op_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot,
                                  tl_snapshot_get_gpu_op (table->snapshot, *(const guint32 *) item)->slice);
}

static TlTime
get_op_start (const TlTable *table, gconstpointer item)
{
  return tl_snapshot_get_gpu_op (table->snapshot, *(const guint32 *) item)->slice.start;
}

static gboolean
collect_ops (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->gpu_ops.len; i++)
    if (tl_run_takes_gpu_op (run, tl_snapshot_get_gpu_op (run->snapshot, i)))
      *tl_table_add (run->table, guint32) = i;
  if (run->snapshot->sources.len > 1)
    tl_run_sort_items (run, get_op_start);
  return TRUE;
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
  kernel.latency = kernel.n_launched > 0 ? (gint64) (latency / (gint64) kernel.n_launched) : TL_NO_VALUE;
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

static TlSubject
get_usage_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot, ((const Usage *) item)->first);
}

static gboolean
collect_usage (TlRun *run, GError **error)
{
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);
  gboolean has_sources = FALSE, has_communication = FALSE;

  while (tl_gpu_scan_next (&scan))
    {
      const TlGpuOp *op = scan.op;
      Usage *usage;

      if (scan.device == run->table->items.len)
        {
          const TlTrackInfo *queue = tl_gpu_op_get_queue (op, run->snapshot);
          const TlProcess *process = tl_snapshot_get_process (run->snapshot, queue->process);

          *tl_table_add (run->table, Usage) = (Usage){ .process = process->id,
                                                       .device = queue->device,
                                                       .part = process->part,
                                                       .span = scan.span,
                                                       .first = op->slice };
        }
      usage = tl_vector_at (&run->table->items, scan.device);
      usage->busy += scan.new_time;
      *(scan.is_communication ? &usage->communication : &usage->compute) += scan.new_time_of_kind;
      usage->overlap = usage->compute + usage->communication - usage->busy;
      has_communication |= scan.is_communication;
      usage->span.to = MAX (usage->span.to, scan.span.to);
      usage->length = tl_when_clip (&run->when, usage->span.from, usage->span.to);
      has_sources |= usage->part != NULL;
      usage->n_ops++;
      usage->n_unlaunched += op->launch.start == TL_TIME_OPEN;
      if (op->kind == TL_GPU_COPY && op->bytes != TL_UNKNOWN_ID)
        {
          usage->copy_bytes += op->bytes;
          usage->copy_time = MIN (usage->copy_time + op->end - op->slice.start, G_MAXINT64 / 2);
        }
    }
  if (!has_communication)
    {
      tl_table_omit_column (run->table, "compute_ns");
      tl_table_omit_column (run->table, "communication_ns");
      tl_table_omit_column (run->table, "overlap_ns");
    }
  if (!has_sources)
    tl_table_omit_column (run->table, "source");
  return TRUE;
}

const TlReport tl_gpu_ops_report = {
  .name = "gpu-ops",
  .title = N_ ("Operations"),
  .summary = N_ ("Each kernel, copy and fill on a GPU"),
  .schema = { op_columns, sizeof (guint32), get_op_subject, TL_LOAD (load_op, Operation) },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .data = &tl_gpu_ops_table,
  .run = collect_ops,
};

const TlReport tl_kernels_report = {
  .name = "kernels",
  .title = N_ ("Kernels"),
  .summary = N_ ("The time spent in GPU kernels of each name"),
  .schema = { kernel_columns, sizeof (Kernel), get_kernel_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "total_ns",
  .data = &tl_gpu_ops_table,
  .is_noisy = TRUE,
  .run = collect_kernels,
};

const TlReport tl_gpu_usage_report = {
  .name = "gpu-usage",
  .title = N_ ("Usage"),
  .summary = N_ ("How busy each process kept each GPU"),
  .schema = { usage_columns, sizeof (Usage), get_usage_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "busy_ns",
  .data = &tl_gpu_ops_table,
  .run = collect_usage,
};
