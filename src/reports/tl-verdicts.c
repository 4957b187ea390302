#include "reports/tl-verdicts.h"

#include <math.h>

#include "base/tl-pages.h"
#include "reports/tl-moment.h"

static double
get_log_change (const TlPairs *pairs, const TlPair *pair, guint metric)
{
  return tl_log_ratio (tl_pairs_get_number (pairs, pair, metric, TL_BASE),
                       tl_pairs_get_number (pairs, pair, metric, TL_NEW));
}

static gboolean
is_count (const TlPairs *pairs, guint metric)
{
  return tl_pairs_get_column (pairs, metric)->unit == TL_UNIT_COUNT;
}

static gboolean
is_like_lead (const TlPairs *pairs, guint metric)
{
  return tl_pairs_get_column (pairs, metric)->unit == tl_pairs_get_column (pairs, 0)->unit;
}

/* The metric that counts the instances or samples behind @metric is in the nearest column before it. */
static guint
find_counter (const TlPairs *pairs, guint metric)
{
  guint found = 0;

  for (guint m = 1; m < pairs->n_metrics; m++)
    if (is_count (pairs, m)
        && (found == 0 || (pairs->metrics[m] <= pairs->metrics[metric] && tl_pairs_adds_up (pairs, metric))))
      found = m;
  g_assert (found != 0);
  return found;
}

static double
count_instances (const TlPairs *pairs, const TlPair *pair, guint metric, guint side)
{
  return tl_cell_to_double (pair->values[find_counter (pairs, metric) * TL_N_SIDES + side]);
}

double
tl_verdicts_get_impact (const TlVerdicts *self, guint32 index, guint metric)
{
  const TlPairs *pairs = self->pairs;
  const TlPair *pair = tl_pairs_get (pairs, index);
  double change = fabs (tl_pairs_get_change (pairs, pair, metric));
  double base = tl_pairs_get_number (pairs, pair, metric, TL_BASE), size = 0;

  if (is_like_lead (pairs, metric) && tl_pairs_adds_up (pairs, metric))
    return change;
  if (base == 0)
    return fabs (tl_pairs_get_change (pairs, pair, 0));

  /* A count or a statistic weighs as if the row's whole time had changed with it. */
  for (guint m = 0; m < (pairs->report->is_sampled && find_counter (pairs, metric) == find_counter (pairs, 0)
                             ? 1
                             : pairs->n_metrics);
       m++)
    if (is_like_lead (pairs, m) && tl_pairs_adds_up (pairs, m))
      size = MAX (size, tl_pairs_get_number (pairs, pair, m, TL_BASE));
  return size * change / base;
}

static gboolean
is_slight (const TlVerdicts *self, guint32 index, guint metric)
{
  return tl_verdicts_get_impact (self, index, metric) < TL_SLIGHT_SHARE * self->total;
}

static TlMargins
get_margins (const TlVerdicts *self, guint32 index, guint metric, double change)
{
  const TlPairs *pairs = self->pairs;
  double n_instances = count_instances (pairs, tl_pairs_get (pairs, index), metric, TL_BASE);
  double values[TL_N_BATCHES];

  if (pairs->report->is_sampled)
    return tl_margins_for_samples (n_instances, change > 0);
  if (self->slots[index] == 0
      || tl_pairs_get_column (pairs, metric)->flags & (TL_COLUMN_TAIL | TL_COLUMN_EXTREME))
    return tl_margins_for_thin_evidence ();

  /* A time per instance stays the same when the program does more or less of the work. */
  for (guint i = 0; i < TL_N_BATCHES; i++)
    {
      const double *batch = self->batches[i] + (gsize) (self->slots[index] - 1) * pairs->n_metrics;

      values[i] = batch[find_counter (pairs, metric)] == 0 ? NAN
                  : is_count (pairs, metric)               ? batch[metric] / self->shares[i]
                  : tl_pairs_adds_up (pairs, metric) ? batch[metric] / batch[find_counter (pairs, metric)]
                                                     : batch[metric];
    }
  return tl_margins_for_batches (values, n_instances);
}

TlVerdict
tl_verdicts_get (const TlVerdicts *self, guint32 index, guint metric)
{
  const TlPairs *pairs = self->pairs;
  const TlPair *pair = tl_pairs_get (pairs, index);
  TlColumnFlags flags = tl_pairs_get_column (pairs, metric)->flags;
  double change = get_log_change (pairs, pair, metric);
  gboolean follows_speed =
      pairs->report->is_sampled ? tl_pairs_adds_up (pairs, metric) : !is_count (pairs, metric);
  TlVerdict verdict;

  if (!pair->is_in[TL_BASE] || !pair->is_in[TL_NEW])
    return pair->is_in[TL_NEW] ? TL_VERDICT_NEW : TL_VERDICT_VANISHED;
  if (!pairs->report->is_noisy || pair->values[metric * TL_N_SIDES + TL_BASE].kind == TL_CELL_NULL
      || pair->values[metric * TL_N_SIDES + TL_NEW].kind == TL_CELL_NULL)
    return TL_VERDICT_NONE;

  /* A function that had no sample of its own is judged as if it had one. */
  if (pairs->report->is_sampled && isinf (change) && change > 0)
    return tl_judge (log1p (count_instances (pairs, pair, metric, TL_NEW)), tl_margins_for_samples (1, TRUE),
                     0, is_slight (self, index, metric));

  verdict = tl_judge (change, get_margins (self, index, metric, change), follows_speed ? self->common : 0,
                      is_slight (self, index, metric));

  /* One interruption makes an extreme, and a few a tail. Such a change is real only beside one in the bulk.
   */
  if (flags & TL_COLUMN_EXTREME && verdict > TL_VERDICT_UNSURE && verdict != tl_verdicts_get (self, index, 0))
    return TL_VERDICT_UNSURE;
  return verdict;
}

/* Batches have equal numbers of frames, or without enough frames equal lengths. Returns the share of the
 * whole that this one stands for. */
static double
get_batch (const TlSnapshot *snapshot, TlRange range, guint batch, TlRange *span)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  guint32 first, n_frames = tl_snapshot_count_frames (snapshot, range, &first);
  guint32 from = first + (guint64) n_frames * batch / TL_N_BATCHES,
          to = first + (guint64) n_frames * (batch + 1) / TL_N_BATCHES;

  if (n_frames < TL_N_BATCHES)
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

/* Few rows change by just so much that the batches decide, and often none does. */
static void
measure_batches (TlVerdicts *self)
{
  TlPairs *pairs = self->pairs;
  TlRange range = tl_pairs_get_range (pairs, TL_BASE), span;
  guint32 n_slots = 0;

  for (guint32 i = 0; i < pairs->pairs.len; i++)
    for (guint m = 0; tl_pairs_get (pairs, i)->is_matched && m < pairs->n_metrics && self->slots[i] == 0; m++)
      if (tl_change_needs_batches (get_log_change (pairs, tl_pairs_get (pairs, i), m))
          && !is_slight (self, i, m))
        self->slots[i] = ++n_slots;

  for (guint i = 0; n_slots > 0 && i < TL_N_BATCHES; i++)
    {
      self->shares[i] = get_batch (pairs->sides[TL_BASE], range, i, &span);
      self->batches[i] = tl_pairs_probe (pairs, TL_BASE, span, self->slots, n_slots);
    }
}

TlVerdicts
tl_verdicts_make (TlPairs *pairs)
{
  TlVerdicts self = { pairs, .slots = tl_pages_new (guint32, pairs->pairs.len) };
  g_autoptr (GArray) changes = g_array_new (FALSE, FALSE, sizeof (double));

  if (!pairs->report->is_noisy)
    return self;

  for (guint32 i = 0; tl_pairs_adds_up (pairs, 0) && i < pairs->pairs.len; i++)
    {
      double value = tl_pairs_get_number (pairs, tl_pairs_get (pairs, i), 0, TL_BASE);

      self.total += value;
      self.matched_total += tl_pairs_get (pairs, i)->is_matched ? value : 0;
    }
  for (guint32 i = 0; self.total > 0 && i < pairs->pairs.len; i++)
    if (tl_pairs_get_number (pairs, tl_pairs_get (pairs, i), 0, TL_BASE) >= TL_SLIGHT_SHARE * self.total)
      g_array_append_vals (changes, &(double){ get_log_change (pairs, tl_pairs_get (pairs, i), 0) }, 1);
  self.common = tl_find_common_change ((double *) (gpointer) changes->data, changes->len);

  if (!pairs->report->is_sampled)
    measure_batches (&self);
  return self;
}

void
tl_verdicts_clear (TlVerdicts *self)
{
  tl_pages_free (self->slots);
  for (guint i = 0; i < TL_N_BATCHES; i++)
    g_free (self->batches[i]);
}
