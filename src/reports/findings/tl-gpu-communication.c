/* GPUs that only communicate, with no other work to hide that behind. */

#include "base/text/tl-units.h"
#include "reports/findings/tl-findings.h"
#include "reports/gpu/tl-gpu-scan.h"

#include <glib/gi18n.h>

/* Of a GPU's time from its first operation to its last, in percent. */
#define LEAST_SHARE 10

typedef struct
{
  TlRange span;
  gint64 busy, compute, communication;
  guint64 count;
  const TlGpuOp *longest;
} Device;

static void
report (TlRun *run, const Device *device)
{
  gint64 exposed = device->busy - device->compute,
         length = tl_when_clip (&run->when, device->span.from, device->span.to);
  double share = 100.0 * (double) exposed / (double) MAX (length, 1);
  g_autofree char *time = tl_format_duration (exposed), *detail = NULL;

  if (share < LEAST_SHARE)
    return;

  detail = g_strdup_printf (
      _ ("Only communicates for %s, %.0f%% of its time, and other work hides %.0f%% of its communication. A "
         "collective also "
         "waits for the slowest rank, so compare the ranks before you tune the network."),
      time, share, 100.0 * (double) (device->communication - exposed) / (double) device->communication);
  *tl_table_add (run->table, TlFinding) =
      (TlFinding){ .kind = tl_finding_kinds[TL_FINDING_GPU_COMMUNICATION],
                   .subject = tl_gpu_op_get_queue (device->longest, run->snapshot)->group,
                   .cost = exposed,
                   .detail = tl_pool_intern (&run->table->strings, detail),
                   .count = device->count,
                   .evidence = device->longest->slice };
}

void
tl_find_gpu_communication (TlRun *run)
{
  g_auto (TlVector) devices = TL_VECTOR_INIT (Device);
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);

  while (tl_gpu_scan_next (&scan))
    {
      Device *device;

      if (scan.device == devices.len)
        tl_vector_add (&devices, Device)->span = scan.span;

      device = tl_vector_at (&devices, scan.device);
      device->span.to = MAX (device->span.to, scan.span.to);
      device->busy += scan.new_time;
      *(scan.is_communication ? &device->communication : &device->compute) += scan.new_time_of_kind;
      device->count += scan.is_communication;
      if (scan.is_communication
          && (device->longest == NULL
              || scan.op->end - scan.op->slice.start > device->longest->end - device->longest->slice.start))
        device->longest = scan.op;
    }

  /* A GPU that does nothing else is a benchmark of the network. */
  for (guint32 i = 0; i < devices.len; i++)
    if (tl_vector_row (&devices, Device, i)->longest != NULL
        && tl_vector_row (&devices, Device, i)->compute > 0)
      report (run, tl_vector_at (&devices, i));
}
