#include "reports/gpu/tl-gpu-scan.h"

/* The latest ends of a device's operations. */
typedef struct
{
  TlTime of_all;
  TlTime by_kind[2];
} Ends;

TlGpuScan
tl_gpu_scan_begin (const TlRun *run)
{
  TlGpuScan self = { .run = run, .ends = g_array_new (FALSE, FALSE, sizeof (Ends)) };

  tl_pool_init (&self.devices);
  return self;
}

static gboolean
is_communication (TlGpuScan *self, guint32 label)
{
  if (tl_id_map_lookup (&self->kinds, label) == 0)
    tl_id_map_insert (
        &self->kinds, label,
        1 + tl_kernel_name_is_communication (tl_trace_get_label (self->run->snapshot->trace, label)->name));

  return tl_id_map_lookup (&self->kinds, label) > 1;
}

/* Moves @end past the current operation, and returns the time that this adds. */
static gint64
extend (const TlGpuScan *self, TlTime *end)
{
  gint64 time =
      self->span.to > *end ? tl_when_clip (&self->run->when, MAX (self->span.from, *end), self->span.to) : 0;

  *end = MAX (*end, self->span.to);
  return time;
}

gboolean
tl_gpu_scan_next (TlGpuScan *self)
{
  const TlRun *run = self->run;
  const TlTrackInfo *queue;
  Ends *ends;

  do
    {
      if (self->next == run->snapshot->gpu_ops.len || tl_run_should_stop (run, self->next))
        return FALSE;
      self->op = tl_snapshot_get_gpu_op (run->snapshot, self->next++);
    }
  while (!tl_run_takes_gpu_op (run, self->op));

  queue = tl_gpu_op_get_queue (self->op, run->snapshot);
  self->device = tl_pool_add (&self->devices, (guint64[]){ queue->source, queue->process, queue->device },
                              3 * sizeof (guint64))
                 - 1;
  if (self->device == self->ends->len)
    g_array_append_vals (self->ends, &(Ends){ TL_TIME_MIN, { TL_TIME_MIN, TL_TIME_MIN } }, 1);
  ends = &g_array_index (self->ends, Ends, self->device);
  self->span =
      (TlRange){ MAX (self->op->slice.start, run->when.range.from), MIN (self->op->end, run->when.range.to) };
  self->busy_until = ends->of_all;
  self->is_communication = is_communication (self, self->op->slice.item);
  self->new_time = extend (self, &ends->of_all);
  self->new_time_of_kind = extend (self, &ends->by_kind[self->is_communication]);
  return TRUE;
}

void
tl_gpu_scan_clear (TlGpuScan *self)
{
  tl_pool_clear (&self->devices);
  g_array_unref (self->ends);
  tl_id_map_clear (&self->kinds);
}
