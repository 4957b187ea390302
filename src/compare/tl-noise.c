#include "compare/tl-noise.h"

#include <math.h>
#include <stdlib.h>

#include "base/containers/tl-sort.h"

/* Whole runs differ by up to this in ways that nothing within one run shows. */
#define LEAST_MARGIN log (1.1)
/* No greater change is called noise, however unsteady the base is. */
#define WIDEST_NOISE log (4.0 / 3)
/* A shared machine can run this much slower for a while, with no sign of that in the other run. */
#define MACHINE_MARGIN log (1.5)
/* With enough samples, a change of this size is real whatever the other rows do. */
#define WIDEST_MARGIN log (1.8)
/* The same for a high percentile. */
#define TAIL_MARGIN log (2.5)
/* A slight change is noise below this. */
#define SLIGHT_MARGIN log (2)

#define FEWEST_INSTANCES 10
#define FEWEST_STEPS 4

/* In standard deviations. A profile has many rows, each of which may stray. */
#define BATCH_DEVIATIONS 2.5
#define SAMPLE_DEVIATIONS 3.5

/* Runs differ from each other far more than the batches of one do. So without a control, only a very steady
 * base narrows MACHINE_MARGIN. */
#define RUN_DEVIATIONS 100

/* Code differs in how much a busy machine slows it, so a row may follow the others by more or by less. */
#define MOST_FOLLOWING 1.5
#define LEAST_FOLLOWING 0.5

/* The median distance between two normal values, in standard deviations. */
#define MEDIAN_DISTANCE 0.954

static int
compare_doubles (const void *a, const void *b)
{
  return TL_COMPARE (*(const double *) a, *(const double *) b);
}

double
tl_log_ratio (double base, double new)
{
  return base == new ? 0 : base > 0 && new > 0 ? log (new / base) : copysign (INFINITY, new - base);
}

/* The steps between neighbouring batches show the drift. Their median ignores the few large steps at which
 * the program enters another phase. */
double
tl_measure_drift (const double values[TL_N_BATCHES])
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
  qsort (steps, n_steps, sizeof *steps, compare_doubles);
  return n_steps >= FEWEST_STEPS ? steps[n_steps / 2] / MEDIAN_DISTANCE : NAN;
}

gboolean
tl_change_needs_batches (double change)
{
  return fabs (change) >= LEAST_MARGIN && fabs (change) <= TAIL_MARGIN;
}

double
tl_find_common_change (double *changes, guint count, double direction)
{
  if (count == 0)
    return 0;
  qsort (changes, count, sizeof *changes, compare_doubles);
  return changes[(count - (direction < 0)) / 2];
}

/* How far the value strays by chance within one run, or NAN if that is unknown. The square root of a Poisson
 * count has a standard deviation of a half, whatever the count. */
static double
get_chance (const TlEvidence *evidence)
{
  double step = SAMPLE_DEVIATIONS * G_SQRT2 / 2 / sqrt (evidence->n_instances);

  if (evidence->is_sampled)
    return hypot (LEAST_MARGIN, evidence->change > 0 ? 2 * log1p (step) : -2 * log1p (-MIN (step, 1)));
  return evidence->n_instances < FEWEST_INSTANCES || isnan (evidence->drift)
             ? NAN
             : MIN (hypot (LEAST_MARGIN, BATCH_DEVIATIONS * evidence->drift), MACHINE_MARGIN);
}

/* The size from which a change is real. */
static double
get_margin (const TlEvidence *evidence, double chance)
{
  double along =
      CLAMP (evidence->change > 0 ? evidence->common : -evidence->common, -MACHINE_MARGIN, MACHINE_MARGIN);
  double widest = evidence->is_tail ? TAIL_MARGIN : WIDEST_MARGIN;
  double margin = evidence->is_percentile ? widest : MACHINE_MARGIN;

  if (!evidence->follows_speed)
    return isnan (chance) ? margin : chance;
  if (evidence->has_control && !isnan (chance) && !evidence->is_percentile)
    margin = chance + MOST_FOLLOWING * MAX (along, 0);
  else
    {
      if (!evidence->is_sampled && !isnan (chance))
        margin = MIN (margin, hypot (LEAST_MARGIN, RUN_DEVIATIONS * evidence->drift));
      margin += evidence->is_percentile ? MOST_FOLLOWING * MAX (along, 0) : LEAST_FOLLOWING * along;
    }
  return fmax (MIN (margin, widest), chance);
}

TlVerdict
tl_judge (const TlEvidence *evidence)
{
  double size = fabs (evidence->change), chance = get_chance (evidence);

  if (size < (evidence->is_slight ? SLIGHT_MARGIN
              : isnan (chance)    ? LEAST_MARGIN
                                  : MIN (chance, WIDEST_NOISE)))
    return TL_VERDICT_NOISE;
  if (evidence->is_slight || evidence->is_maximum || size <= get_margin (evidence, chance))
    return TL_VERDICT_UNSURE;
  return evidence->change > 0 ? TL_VERDICT_HIGHER : TL_VERDICT_LOWER;
}
