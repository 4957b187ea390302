#include "reports/tl-noise.h"

#include <math.h>
#include <stdlib.h>

#include "base/tl-sort.h"

/* Whole runs differ by up to this in ways that nothing within one run shows. */
#define LEAST_MARGIN log (1.1)
/* No greater change is called noise, however unsteady the base is. */
#define WIDEST_NOISE log (4.0 / 3)
/* With WIDEST_COMMON on top, this is still below a doubling. */
#define WIDEST_MARGIN log (1.5)
#define WIDEST_COMMON log (1.25)
/* For many instances that are all in one phase of the run. */
#define PHASE_MARGIN log (1.25)
/* A slight change is noise below this. */
#define SLIGHT_MARGIN log (2)

#define FEWEST_INSTANCES 10
#define FEWEST_IN_PHASE 30
#define FEWEST_STEPS 4

/* In standard deviations. A profile has many rows, each of which may stray. */
#define BATCH_DEVIATIONS 2.5
#define SAMPLE_DEVIATIONS 3.5

/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_DISTANCE 0.954

static int
compare_doubles (const void *a, const void *b)
{
  return TL_COMPARE (*(const double *) a, *(const double *) b);
}

static TlMargins
make_margins (double sure)
{
  return (TlMargins){ MIN (sure, WIDEST_NOISE), sure };
}

double
tl_log_ratio (double base, double new)
{
  return base == new ? 0 : base > 0 && new > 0 ? log (new / base) : copysign (INFINITY, new - base);
}

TlMargins
tl_margins_for_thin_evidence (void)
{
  return (TlMargins){ LEAST_MARGIN, WIDEST_MARGIN };
}

/* The steps between neighbouring batches show the drift. Their median ignores the few large steps at which
 * the program enters another phase. */
TlMargins
tl_margins_for_batches (const double values[TL_N_BATCHES], double n_instances)
{
  double steps[TL_N_BATCHES], previous = NAN;
  guint n_steps = 0;

  for (guint i = 0; i < TL_N_BATCHES; i++)
    if (!isnan (values[i]))
      {
        if (!isnan (previous))
          steps[n_steps++] = fabs (tl_log_ratio (previous, values[i]));
        previous = values[i];
      }
  if (n_instances < FEWEST_INSTANCES || (n_steps < FEWEST_STEPS && n_instances < FEWEST_IN_PHASE))
    return tl_margins_for_thin_evidence ();
  if (n_steps < FEWEST_STEPS)
    return (TlMargins){ LEAST_MARGIN, PHASE_MARGIN };

  qsort (steps, n_steps, sizeof *steps, compare_doubles);
  return make_margins (
      MIN (hypot (LEAST_MARGIN, BATCH_DEVIATIONS * steps[n_steps / 2] / MEDIAN_DISTANCE), WIDEST_MARGIN));
}

/* The square root of a Poisson count has a standard deviation of a half, whatever the count. */
TlMargins
tl_margins_for_samples (double n_samples, gboolean is_higher)
{
  double step = SAMPLE_DEVIATIONS * G_SQRT2 / 2 / sqrt (n_samples);

  return make_margins (hypot (LEAST_MARGIN, is_higher ? 2 * log1p (step) : -2 * log1p (-MIN (step, 1))));
}

gboolean
tl_change_needs_batches (double change)
{
  return fabs (change) >= LEAST_MARGIN && fabs (change) < WIDEST_MARGIN + WIDEST_COMMON;
}

double
tl_find_common_change (double *changes, guint count)
{
  double low, high;

  if (count < 2)
    return 0;
  qsort (changes, count, sizeof *changes, compare_doubles);
  low = changes[(count - 1) / 2];
  high = changes[count / 2];
  return low > 0 ? MIN (low, WIDEST_COMMON) : high < 0 ? MAX (high, -WIDEST_COMMON) : 0;
}

TlVerdict
tl_judge (double change, TlMargins margins, double common, gboolean is_slight)
{
  double size = fabs (change);

  if (size < (is_slight ? SLIGHT_MARGIN : margins.noise))
    return TL_VERDICT_NOISE;
  if (is_slight || size < margins.sure + (change * common > 0 ? fabs (common) : 0))
    return TL_VERDICT_UNSURE;
  return change > 0 ? TL_VERDICT_HIGHER : TL_VERDICT_LOWER;
}
