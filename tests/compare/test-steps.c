#include <math.h>

#include "compare/tl-steps.h"

#define N_RUNS 30
#define N_TRIALS 500

/* Each step as "before-after", with a question mark unless it is confirmed. */
#define assert_steps(expected, ...)                                                                          \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    const double values[] = { __VA_ARGS__ };                                                                 \
    g_autofree char *found = describe (values, G_N_ELEMENTS (values));                                       \
    g_assert_cmpstr (found, ==, expected);                                                                   \
  }                                                                                                          \
  G_STMT_END

static char *
describe (const double *values, guint n_values)
{
  g_autoptr (GArray) steps = tl_find_steps (values, n_values);
  GString *text = g_string_new (NULL);

  for (const TlStep *step = (const TlStep *) steps->data; step < (const TlStep *) steps->data + steps->len;
       step++)
    g_string_append_printf (text, "%u-%u%s", step->before, step->after, step->is_confirmed ? ";" : "?");
  return g_string_free (text, FALSE);
}

static void
test_shapes (void)
{
  assert_steps ("2-3;", 10, 10, 10, 20, 20, 20);
  assert_steps ("2-3;5-6;", 10, 10, 10, 20, 20, 20, 10, 10);
  assert_steps ("1-3;", 10, 10, NAN, 20, 20);
  assert_steps ("3-4?", 10, 10, 10, 10, 20);
  assert_steps ("", 10, 10, 10, 30, 10, 10, 10);
  assert_steps ("", 30, 10, 10, 10, 10);
  assert_steps ("", 10, 11, 12, 13, 14, 15, 16);
  assert_steps ("", 100, 100, 100, 102, 102, 102);
  assert_steps ("", 0, 0, 0, 0);
  assert_steps ("", 1, 2);
}

/* The runs differ by up to 10% either way. */
static void
test_noise (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint n_alarms = 0, n_caught = 0;

  for (guint trial = 0; trial < N_TRIALS; trial++)
    {
      double values[N_RUNS];
      g_autofree char *steady = NULL;
      g_autofree char *doubled = NULL;

      for (guint run = 0; run < N_RUNS; run++)
        values[run] = g_rand_double_range (random, 90, 110);
      steady = describe (values, N_RUNS);
      for (guint run = 20; run < N_RUNS; run++)
        values[run] *= 2;
      doubled = describe (values, N_RUNS);
      n_alarms += *steady != '\0';
      n_caught += strstr (doubled, "19-20;") != NULL;
    }

  g_assert_cmpuint (n_alarms, <, N_TRIALS / 20);
  g_assert_cmpuint (n_caught, ==, N_TRIALS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/steps/shapes", test_shapes);
  g_test_add_func ("/steps/noise", test_noise);
  return g_test_run ();
}
