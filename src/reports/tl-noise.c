#include "reports/tl-noise.h"

#include <math.h>

/* Student's t for a two-sided probability of 0.001, by the number of pairs. */
static const double critical_values[TL_N_BATCHES + 1] = {
  [TL_FEWEST_BATCHES] = 12.92, 8.61, 6.87, 5.96, 5.41, 5.04, 4.78
};

gboolean
tl_batches_compare (const TlBatches *base, const TlBatches *new, int *sign)
{
  double mean = 0, squares = 0, margin;
  guint count = 0;

  for (guint i = 0; i < TL_N_BATCHES; i++)
    if ((base->known & new->known) >> i & 1)
      {
        double difference = (double) new->values[i] - base->values[i], deviation = difference - mean;

        mean += deviation / ++count;
        squares += deviation * (difference - mean);
      }
  if (count < TL_FEWEST_BATCHES)
    return FALSE;
  margin = critical_values[count] * sqrt (squares / (count - 1) / count);
  *sign = (mean > margin) - (mean < -margin);
  return TRUE;
}

guint32
tl_snapshot_count_frames (const TlSnapshot *snapshot, TlRange range, guint32 *first)
{
  TlRows frames = snapshot->frames[tl_snapshot_get_main_frame_kind (snapshot)];

  *first = tl_rows_count_below (frames, offsetof (TlFrame, start), range.from);
  return MAX (tl_rows_count_below (frames, offsetof (TlFrame, start), range.to), *first) - *first;
}

TlRange
tl_snapshot_bound (const TlSnapshot *snapshot, TlRange range)
{
  TlTime from = CLAMP (range.from, snapshot->first, snapshot->last + 1);

  return (TlRange){ from, CLAMP (range.to, from, snapshot->last + 1) };
}

double
tl_snapshot_get_batch (const TlSnapshot *snapshot, TlRange range, guint batch, TlRange *span)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  guint32 first, n_frames = tl_snapshot_count_frames (snapshot, range, &first);
  guint32 from = first + (guint64) n_frames * batch / TL_N_BATCHES,
          to = first + (guint64) n_frames * (batch + 1) / TL_N_BATCHES;

  range = tl_snapshot_bound (snapshot, range);
  if (n_frames < 2 * TL_N_BATCHES)
    {
      *span = (TlRange){ range.from + (range.to - range.from) * batch / TL_N_BATCHES,
                         range.from + (range.to - range.from) * (batch + 1) / TL_N_BATCHES };
      return 1.0 / TL_N_BATCHES;
    }
  *span = (TlRange){ tl_snapshot_get_frame_span (snapshot, kind, from).from,
                     MIN (to < first + n_frames ? tl_snapshot_get_frame_span (snapshot, kind, to).from
                                                : tl_snapshot_get_frame_span (snapshot, kind, to - 1).to,
                          range.to) };
  return (double) (to - from) / n_frames;
}
