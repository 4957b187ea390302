/* Goes through the GPU operations in a range, and keeps track of how long each device has been busy. */

#pragma once

#include "model/tl-gpu.h"
#include "query/tl-report.h"

G_BEGIN_DECLS

typedef struct
{
  const TlGpuOp *op;
  TlRange span;      /* of the operation, within the range */
  guint32 device;    /* a GPU in a process; they count from 0 as they are met */
  TlTime busy_until; /* the latest end of its earlier operations, or TL_TIME_MIN */

  gboolean is_communication;
  gint64 new_time;         /* within the question's time, that no earlier operation of the device covers */
  gint64 new_time_of_kind; /* likewise among communication, or among all other work */

  const TlRun *run;
  guint32 next;
  TlIdMap kinds; /* by label, to whether it is communication plus one */
  TlPool devices;
  GArray *ends;
} TlGpuScan;

TlGpuScan tl_gpu_scan_begin (const TlRun *run);
gboolean tl_gpu_scan_next (TlGpuScan *self);
void tl_gpu_scan_clear (TlGpuScan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlGpuScan, tl_gpu_scan_clear)

static inline gboolean
tl_run_takes_gpu_op (const TlRun *run, const TlGpuOp *op)
{
  return op->slice.track != TL_NO_TRACK && tl_when_overlaps (&run->when, op->slice.start, op->end);
}

G_END_DECLS
