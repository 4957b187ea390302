/* Lanes and their pictures, against the plain arrays that they were written from. */

#include "model/tl-counter.h"
#include "model/tl-stripes.h"

#define N_SLICES 5000
#define SPIKE (N_SLICES / 2)
#define N_PIXELS 300

static gint64
draw_length (GRand *rand, int max_bits)
{
  return (gint64) g_rand_int (rand) << 8 >> (40 - g_rand_int_range (rand, 0, max_bits));
}

static void
check_stripes (const TlLaneView *view, const TlSlice *written, TlRange range)
{
  TlStripe stripes[N_PIXELS];
  guint n_stripes = tl_lane_view_get_stripes (view, range, N_PIXELS, stripes);
  double ns_per_pixel = (double) (range.to - range.from) / N_PIXELS;
  gboolean is_painted[N_PIXELS + 2] = { 0 }, has_spike = FALSE;

  for (guint i = 0; i < n_stripes; i++)
    {
      const TlSlice *slice = &written[stripes[i].item];

      g_assert_cmpint (stripes[i].left, >=, i > 0 ? stripes[i - 1].right : 0);
      g_assert_true (stripes[i].left < stripes[i].right && stripes[i].right <= N_PIXELS);
      g_assert_cmpfloat ((double) (slice->start - range.from) / ns_per_pixel, <, stripes[i].right + 5);
      g_assert_cmpfloat ((double) (slice->end - range.from) / ns_per_pixel, >, stripes[i].left - 5);
      for (int x = stripes[i].left; x < stripes[i].right; x++)
        is_painted[x + 1] = TRUE;
      has_spike |= stripes[i].item == SPIKE;
    }

  g_assert_true (has_spike || !tl_range_contains (range, written[SPIKE].start));
  for (guint i = 0; i < N_SLICES; i++)
    if (tl_range_contains (range, written[i].start))
      {
        int x = (int) ((double) (written[i].start - range.from) / ns_per_pixel) + 1;

        g_assert_true (is_painted[x - 1] || is_painted[x] || is_painted[MIN (x + 1, N_PIXELS)]);
      }
}

/* Gaps and durations of up to @max_bits, but one slice that is longer than all. */
static void
test_round_trip (gconstpointer max_bits)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autofree TlSlice *written = g_new (TlSlice, N_SLICES);
  g_auto (TlArena) arena = { 0 };
  TlLane *lane = tl_lane_new (&arena);
  int bits = GPOINTER_TO_INT (max_bits);
  TlLaneView view;
  TlTime time = 0;

  for (guint32 i = 0; i < N_SLICES; i++)
    {
      written[i].item = i;
      written[i].start = time += 1 + draw_length (rand, bits);
      written[i].end = time += i == SPIKE ? (gint64) 2 << bits : draw_length (rand, bits);
      tl_lane_append (lane, written[i].start, written[i].end, i);
    }

  view = tl_lane_view (lane, time, &arena);
  g_assert_cmpuint (tl_lane_view_get_size (&view), ==, N_SLICES);
  for (guint32 i = 0; i < N_SLICES; i++)
    {
      TlSlice read = tl_lane_view_get (&view, i);

      g_assert_true (read.start == written[i].start && read.end == written[i].end && read.item == i);
      g_assert_cmpuint (tl_lane_view_seek (&view, written[i].start), ==, i);
    }

  for (gint64 span = time * 100; span > 4; span = span / 2)
    {
      TlTime from = written[SPIKE].start - (gint64) (g_rand_double (rand) * (double) span);

      check_stripes (&view, written, (TlRange){ from, from + span });
    }
  tl_lane_clear (lane);
}

static void
test_counter_extremes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  TlCounter *counter = tl_counter_new (1, FALSE);
  gint64 values[N_SLICES];
  TlCounterView view;

  for (int i = 0; i < N_SLICES; i++)
    tl_counter_append (counter,
                       (TlCounterValue){ i, { values[i] = g_rand_int_range (rand, -1000000, 1000000) } });

  view = tl_counter_view (counter);
  for (int round = 0; round < 500; round++)
    {
      int first = g_rand_int_range (rand, 0, N_SLICES), end = g_rand_int_range (rand, first, N_SLICES) + 1;
      TlExtremes extremes = tl_counter_view_get_extremes (&view, first, end);
      gint64 low = values[first], high = low;

      for (int i = first; i < end; i++)
        {
          low = MIN (low, values[i]);
          high = MAX (high, values[i]);
        }
      g_assert_true ((gint64) extremes.low == low && (gint64) extremes.high == high);
    }
  tl_counter_free (counter);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/model/lane/narrow", GINT_TO_POINTER (6), test_round_trip);
  g_test_add_data_func ("/model/lane/middling", GINT_TO_POINTER (12), test_round_trip);
  g_test_add_data_func ("/model/lane/wide", GINT_TO_POINTER (40), test_round_trip);
  g_test_add_func ("/model/counter/extremes", test_counter_extremes);
  return g_test_run ();
}
