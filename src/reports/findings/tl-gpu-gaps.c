/* The longest times in which a GPU had nothing to do, and what the host did meanwhile. */

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "reports/findings/tl-findings.h"
#include "reports/gpu/tl-gpu-scan.h"

#define GAPS_PER_DEVICE 5

/* A shorter one is what any launch costs. */
#define SHORTEST_GAP 50000

typedef struct
{
  TlRange span;
  const TlGpuOp *next;
} Gap;

typedef struct
{
  Gap longest[GAPS_PER_DEVICE];
} Device;

static gint64
get_length (TlRange span)
{
  return span.to - span.from;
}

static void
offer (Device *device, Gap gap)
{
  for (Gap *kept = device->longest; kept < device->longest + GAPS_PER_DEVICE; kept++)
    if (get_length (gap.span) > get_length (kept->span))
      {
        Gap displaced = *kept;

        *kept = gap;
        gap = displaced;
      }
}

/* The shortest slice of a thread that fills half of the gap. Any such runs at its middle. */
static gboolean
find_work (const TlSnapshot *snapshot, guint32 thread, TlRange gap, TlInstance *found)
{
  gint64 shortest = G_MAXINT64;

  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      for (guint lane = 0;
           track->thread == thread && tl_track_view_has_labels (track) && lane < track->n_lanes; lane++)
        {
          TlSlice slice = tl_lane_view_get (
              &track->lanes[lane], tl_lane_view_seek (&track->lanes[lane], gap.from + get_length (gap) / 2));

          if (slice.start < gap.to && 2 * tl_range_clip (gap, slice.start, slice.end) >= get_length (gap)
              && slice.end - slice.start <= shortest)
            {
              shortest = slice.end - slice.start;
              *found = (TlInstance){ slice.start, tl_slice_get_item (&slice), i };
            }
        }
    }
  return shortest != G_MAXINT64;
}

static char *
explain (const TlSnapshot *snapshot, const Gap *gap, TlFinding *finding)
{
  const TlGpuOp *op = gap->next;
  g_autofree char *next = tl_name_shorten (tl_trace_get_label (snapshot->trace, op->slice.item)->name);
  guint32 thread = op->launch.track != TL_NO_TRACK
                       ? tl_snapshot_get_track (snapshot, op->launch.track)->thread
                       : TL_ANY_THREAD;
  g_autofree char *name = NULL;
  TlInstance work;

  if (thread == TL_ANY_THREAD)
    return g_strdup_printf (_ ("Idle before “%s”, whose launch is not recorded"), next);
  if (!find_work (snapshot, thread, gap->span, &work))
    return g_strdup_printf (_ ("Idle before “%s”. No single call of %s fills half of the gap"), next,
                            tl_snapshot_get_thread (snapshot, thread)->name);
  name = tl_name_shorten (finding->function = tl_trace_get_label (snapshot->trace, work.item)->name);
  return g_strdup_printf (_ ("Idle while %s was in “%s”, before “%s”"),
                          tl_snapshot_get_thread (snapshot, thread)->name, name, next);
}

void
tl_find_gpu_gaps (TlRun *run)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, TRUE, sizeof (Device));
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);

  while (tl_gpu_scan_next (&scan))
    if (scan.device == devices->len)
      g_array_set_size (devices, devices->len + 1);
    else if (scan.span.from - scan.busy_until >= SHORTEST_GAP)
      offer (&g_array_index (devices, Device, scan.device),
             (Gap){ { scan.busy_until, scan.span.from }, scan.op });

  for (guint i = 0; i < devices->len * GAPS_PER_DEVICE && !g_cancellable_is_cancelled (run->cancellable); i++)
    {
      const Gap *gap = &g_array_index (devices, Device, i / GAPS_PER_DEVICE).longest[i % GAPS_PER_DEVICE];
      g_autofree char *detail = NULL;
      TlFinding *finding;

      if (gap->next == NULL)
        continue;
      finding = tl_table_add (run->table, TlFinding);
      *finding = (TlFinding){ tl_finding_kinds[TL_FINDING_GPU_IDLE],
                              tl_gpu_op_get_queue (gap->next, run->snapshot)->group,
                              get_length (gap->span),
                              .count = 1,
                              .evidence = gap->next->slice,
                              .span = gap->span };
      finding->detail = tl_pool_intern (&run->table->strings, detail = explain (run->snapshot, gap, finding));
    }
}
