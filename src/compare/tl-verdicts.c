#include "compare/tl-verdicts.h"

#include <math.h>

#include "base/system/tl-pages.h"
#include "query/tl-query-time.h"

/* Two rows ran together if this share of their time is in the same batches. */
#define LEAST_OVERLAP 0.5
#define FEWEST_CONTROLS 2
#define MAX_MAJOR_ROWS 101

/* When the slight changes add up to this share of the total, only far smaller ones are still slight. */
#define BROAD_SHARE 0.1
#define BROAD_SLIGHT_SHARE 0.0005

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
  return tl_verdicts_get_impact (self, index, metric) < self->slight_share * self->total;
}

static const double *
get_batch_values (const TlVerdicts *self, guint32 index, guint batch)
{
  return self->batches[batch] + (gsize) (self->slots[index] - 1) * self->pairs->n_metrics;
}

static double
get_drift (const TlVerdicts *self, guint32 index, guint metric)
{
  const TlPairs *pairs = self->pairs;
  double values[TL_N_BATCHES];

  /* A time per instance stays the same when the program does more or less of the work. */
  for (guint i = 0; i < TL_N_BATCHES; i++)
    {
      const double *batch = get_batch_values (self, index, i);

      values[i] = batch[find_counter (pairs, metric)] == 0 ? NAN
                  : is_count (pairs, metric)               ? batch[metric] / self->shares[i]
                  : tl_pairs_adds_up (pairs, metric) ? batch[metric] / batch[find_counter (pairs, metric)]
                                                     : batch[metric];
    }
  return tl_measure_drift (values);
}

static double
get_batch_share (const TlVerdicts *self, guint32 index, guint metric, guint batch)
{
  return fmax (
      get_batch_values (self, index, batch)[metric]
          / tl_cell_to_double (tl_pairs_get (self->pairs, index)->values[metric * TL_N_SIDES + TL_BASE]),
      0);
}

static gboolean
ran_together (const TlVerdicts *self, guint32 index, guint metric, guint32 other)
{
  double overlap = 0;

  for (guint i = 0; self->slots[index] != 0 && i < TL_N_BATCHES; i++)
    overlap += MIN (get_batch_share (self, index, metric, i), get_batch_share (self, other, 0, i));
  return overlap >= LEAST_OVERLAP;
}

/* The rows that ran beside this one show how fast the machine was then. Without enough of them, all rows give
 * a hint. */
static void
compare_with_others (const TlVerdicts *self, guint32 index, guint metric, TlEvidence *evidence)
{
  const TlPairs *pairs = self->pairs;
  gboolean adds_up = tl_pairs_adds_up (pairs, metric);
  double all[MAX_MAJOR_ROWS], together[MAX_MAJOR_ROWS];
  guint n_all = 0, n_together = 0;

  for (guint i = 0; i < self->major->len; i++)
    {
      guint32 other = g_array_index (self->major, guint32, i);

      if (other == index || !tl_pairs_get (pairs, other)->is_in[TL_NEW])
        continue;
      all[n_all++] = get_log_change (pairs, tl_pairs_get (pairs, other), adds_up ? 0 : metric);
      if (ran_together (self, index, adds_up ? metric : 0, other))
        together[n_together++] = all[n_all - 1];
    }
  evidence->has_control = n_together >= FEWEST_CONTROLS;
  evidence->common = evidence->has_control ? tl_find_common_change (together, n_together, evidence->change)
                                           : tl_find_common_change (all, n_all, evidence->change);
}

static TlVerdict
judge (const TlVerdicts *self, guint32 index, guint metric)
{
  const TlPairs *pairs = self->pairs;
  const TlPair *pair = tl_pairs_get (pairs, index);
  TlEvidence evidence = { .change = get_log_change (pairs, pair, metric),
                          .is_slight = is_slight (self, index, metric),
                          .is_maximum = (tl_pairs_get_column (pairs, metric)->flags & TL_COLUMN_MAXIMUM) != 0,
                          .follows_speed = pairs->report->is_sampled || !is_count (pairs, metric),
                          .is_percentile = metric != 0 && !tl_pairs_adds_up (pairs, metric),
                          .is_tail = (tl_pairs_get_column (pairs, metric)->flags & TL_COLUMN_TAIL) != 0,
                          .is_sampled = pairs->report->is_sampled,
                          .n_instances = count_instances (pairs, pair, metric, TL_BASE),
                          .drift = self->slots[index] != 0 ? get_drift (self, index, metric) : NAN };

  /* A median can be steady in a run whose mean shows that the machine was not. */
  if (evidence.is_percentile && !isnan (evidence.drift))
    evidence.drift = fmax (evidence.drift, get_drift (self, index, 0));

  /* A function that has no sample of its own in the base is judged as if it had one. */
  if (evidence.is_sampled && evidence.n_instances == 0)
    {
      evidence.n_instances = 1;
      evidence.change = log1p (count_instances (pairs, pair, metric, TL_NEW));
    }
  if (!evidence.is_slight && tl_change_needs_batches (evidence.change))
    compare_with_others (self, index, metric, &evidence);
  return tl_judge (&evidence);
}

TlVerdict
tl_verdicts_get (const TlVerdicts *self, guint32 index, guint metric)
{
  const TlPairs *pairs = self->pairs;
  const TlPair *pair = tl_pairs_get (pairs, index);

  if (!pair->is_in[TL_BASE] || !pair->is_in[TL_NEW])
    return pair->is_in[TL_NEW] ? TL_VERDICT_NEW : TL_VERDICT_VANISHED;
  if (!pairs->report->is_noisy || pair->values[metric * TL_N_SIDES + TL_BASE].kind == TL_CELL_NULL
      || pair->values[metric * TL_N_SIDES + TL_NEW].kind == TL_CELL_NULL)
    return TL_VERDICT_NONE;

  return judge (self, index, metric);
}

double
tl_verdicts_get_common_change (const TlVerdicts *self)
{
  double changes[MAX_MAJOR_ROWS];
  guint count = self->major->len;

  for (guint i = 0; i < count; i++)
    changes[i] =
        get_log_change (self->pairs, tl_pairs_get (self->pairs, g_array_index (self->major, guint32, i)), 0);
  return count <= FEWEST_CONTROLS ? 0
                                  : MAX (tl_find_common_change (changes, count, -1), 0)
                                        + MIN (tl_find_common_change (changes, count, 1), 0);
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

  for (guint i = 0; n_slots > 0 && i < self->major->len; i++)
    if (self->slots[g_array_index (self->major, guint32, i)] == 0)
      self->slots[g_array_index (self->major, guint32, i)] = ++n_slots;

  for (guint i = 0; n_slots > 0 && i < TL_N_BATCHES; i++)
    {
      self->shares[i] = get_batch (pairs->sides[TL_BASE], range, i, &span);
      self->batches[i] = tl_pairs_probe (pairs, TL_BASE, span, self->slots, n_slots);
    }
}

TlVerdicts
tl_verdicts_make (TlPairs *pairs)
{
  TlVerdicts self = { pairs, .slight_share = TL_SLIGHT_SHARE,
                      .major = g_array_new (FALSE, FALSE, sizeof (guint32)),
                      tl_pages_new (guint32, pairs->pairs.len) };
  double slight_change = 0;

  if (!pairs->report->is_noisy)
    return self;

  for (guint32 i = 0; tl_pairs_adds_up (pairs, 0) && i < pairs->pairs.len; i++)
    {
      double value = tl_pairs_get_number (pairs, tl_pairs_get (pairs, i), 0, TL_BASE);

      self.total += value;
      self.matched_total += tl_pairs_get (pairs, i)->is_matched ? value : 0;
    }
  for (guint32 i = 0; self.total > 0 && self.major->len < MAX_MAJOR_ROWS && i < pairs->pairs.len; i++)
    if (tl_pairs_get_number (pairs, tl_pairs_get (pairs, i), 0, TL_BASE) >= TL_SLIGHT_SHARE * self.total)
      g_array_append_val (self.major, i);
  for (guint32 i = 0; i < pairs->pairs.len; i++)
    slight_change += is_slight (&self, i, 0) ? tl_pairs_get_change (pairs, tl_pairs_get (pairs, i), 0) : 0;
  if (fabs (slight_change) >= BROAD_SHARE * self.total)
    self.slight_share = BROAD_SLIGHT_SHARE;
  measure_batches (&self);
  return self;
}

void
tl_verdicts_clear (TlVerdicts *self)
{
  g_clear_pointer (&self->major, g_array_unref);
  tl_pages_free (self->slots);
  for (guint i = 0; i < TL_N_BATCHES; i++)
    g_free (self->batches[i]);
}
