/* bench-query TRACE QUESTION...: loads a trace once, and prints the best milliseconds of each question. */

#include "document/tl-loader.h"
#include "tl-questions.h"

#define N_ROUNDS 3

int
main (int argc, char **argv)
{
  g_autoptr (GFile) file = g_file_new_for_path (argv[1]);
  g_autoptr (TlSnapshot) snapshot = tl_load (&(TlLoad){ file }, NULL);

  g_return_val_if_fail (snapshot != NULL, 2);
  for (int i = 2; i < argc; i++)
    {
      gint64 best = G_MAXINT64;

      for (guint round = 0; round < N_ROUNDS; round++)
        {
          gint64 start = g_get_monotonic_time ();

          tl_table_unref (tl_test_ask (snapshot, "%s", argv[i]));
          best = MIN (best, g_get_monotonic_time () - start);
        }
      g_print ("%d %.1f\n", i, (double) best / 1000);
    }
  return 0;
}
