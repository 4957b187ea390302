#include "model/tl-lane.h"

#define N_SLICES 5000

static void
note_spike (const TlSlice *slice, gboolean merged, gpointer found)
{
  *(gboolean *) found |= slice->item == N_SLICES / 2;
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
  gboolean has_spike = FALSE;
  TlLaneView view;
  TlTime time = 0;

  for (guint32 i = 0; i < N_SLICES; i++)
    {
      written[i].item = i;
      written[i].start = time +=
          1 + ((gint64) g_rand_int (rand) << 8 >> (40 - g_rand_int_range (rand, 0, bits)));
      written[i].end = time +=
          i == N_SLICES / 2 ? (gint64) 2 << bits
                            : (gint64) g_rand_int (rand) << 8 >> (40 - g_rand_int_range (rand, 0, bits));
      tl_lane_begin (lane, written[i].start, i);
      tl_lane_end (lane, written[i].end);
    }

  view = tl_lane_view (lane, time, &arena);
  g_assert_cmpuint (tl_lane_view_get_size (&view), ==, N_SLICES);
  for (guint32 i = 0; i < N_SLICES; i++)
    {
      TlSlice read = tl_lane_view_get (&view, i);

      g_assert_true (read.start == written[i].start && read.end == written[i].end && read.item == i);
      g_assert_cmpuint (tl_lane_view_seek (&view, written[i].start), ==, i);
    }

  tl_lane_view_visit (&view, (TlRange){ 0, time }, time, note_spike, &has_spike);
  g_assert_true (has_spike);
  tl_lane_clear (lane);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/model/lane/narrow", GINT_TO_POINTER (12), test_round_trip);
  g_test_add_data_func ("/model/lane/wide", GINT_TO_POINTER (40), test_round_trip);
  return g_test_run ();
}
