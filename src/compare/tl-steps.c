#include "compare/tl-steps.h"

#include <math.h>

#include "base/containers/tl-sort.h"

/* How many runs on each side of a step must keep to their level, where there are that many. */
#define N_WITNESSES 3

/* A step leaves a gap between the two levels that is at least this share of the higher, and this many times
 * the usual difference between neighbouring runs. */
#define LEAST_SHARE 0.05
#define LEAST_NOISES 3

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return TL_COMPARE (*(const double *) a, *(const double *) b);
}

static double
measure_noise (const double *values, const GArray *runs)
{
  g_autoptr (GArray) differences = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 1; i < runs->len; i++)
    g_array_append_vals (differences,
                         &(double){ fabs (values[g_array_index (runs, guint, i)]
                                          - values[g_array_index (runs, guint, i - 1)]) },
                         1);
  g_array_sort (differences, compare_numbers);
  return g_array_index (differences, double, (differences->len - 1) / 2);
}

static void
measure_level (const double *values, const GArray *runs, guint first, guint end, double *low, double *high)
{
  *low = INFINITY;
  *high = -INFINITY;
  for (guint i = first; i < end; i++)
    {
      *low = MIN (*low, values[g_array_index (runs, guint, i)]);
      *high = MAX (*high, values[g_array_index (runs, guint, i)]);
    }
}

GArray *
tl_find_steps (const double *values, guint n_values)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (guint));
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (TlStep));
  double noise;

  for (guint i = 0; i < n_values; i++)
    if (!isnan (values[i]))
      g_array_append_val (runs, i);
  if (runs->len < 3)
    return steps;

  /* A level needs two runs, since a first run alone is often just cold. */
  noise = measure_noise (values, runs);
  for (guint i = 2; i < runs->len; i++)
    {
      double old_low, old_high, new_low, new_high, gap;

      measure_level (values, runs, i - MIN (i, N_WITNESSES), i, &old_low, &old_high);
      measure_level (values, runs, i, MIN (i + N_WITNESSES, runs->len), &new_low, &new_high);
      gap = MAX (new_low - old_high, old_low - new_high);
      if (gap > LEAST_NOISES * noise && gap >= LEAST_SHARE * MAX (fabs (old_low), fabs (new_low)))
        g_array_append_val (steps, ((TlStep){ g_array_index (runs, guint, i - 1),
                                              g_array_index (runs, guint, i), i + 1 < runs->len }));
    }

  return steps;
}
