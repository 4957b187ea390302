#include "reports/gpu/tl-gpu-scan.h"

TlGpuScan
tl_gpu_scan_begin (const TlRun *run)
{
  TlGpuScan self = { .run = run, .ends = g_array_new (FALSE, FALSE, sizeof (TlTime)) };

  tl_pool_init (&self.devices);
  return self;
}

gboolean
tl_gpu_scan_next (TlGpuScan *self)
{
  const TlRun *run = self->run;
  const TlTrackInfo *queue;
  TlTime *end;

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
    g_array_append_val (self->ends, (TlTime){ TL_TIME_MIN });
  end = &g_array_index (self->ends, TlTime, self->device);
  self->span =
      (TlRange){ MAX (self->op->slice.start, run->when.range.from), MIN (self->op->end, run->when.range.to) };
  self->busy_until = *end;
  *end = MAX (*end, self->span.to);
  return TRUE;
}

void
tl_gpu_scan_clear (TlGpuScan *self)
{
  tl_pool_clear (&self->devices);
  g_array_unref (self->ends);
}
