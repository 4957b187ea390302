/* generate-memory TRACE N_BLOCKS N_LIVE: writes a trace of allocations on 8 threads, with 20,000 callstacks,
 * 2,000 assets and 50 tags. Once N_LIVE blocks are live, each allocation follows the free of one at random.
 */

#include <stdio.h>
#include <stdlib.h>

#include "tl-writer.h"

#define START ((guint64) 1 << 40)
#define N_THREADS 8
#define N_CALLSTACKS 20000
#define N_ASSETS 2000
#define N_TAGS 50
#define BURST 128
#define MARKER_PERIOD 2048

static void
declare (TlWriter *writer, GRand *rand)
{
  for (guint i = 1; i <= N_TAGS; i++)
    {
      g_autofree char *name = g_strdup_printf ("Tag%u", i);

      tl_writer_log (writer, 0, "Memory.TagSpec", { i }, { G_MAXUINT32 }, TL_TEXT (name));
    }
  for (guint i = 1; i <= N_CALLSTACKS; i++)
    {
      guint64 frames[16];

      /* Stacks differ most at their inner ends. */
      for (guint depth = 0; depth < G_N_ELEMENTS (frames); depth++)
        frames[depth] =
            0x400000 + depth * 0x10000 + 16 * (guint64) g_rand_int_range (rand, 0, 1 + (2048 >> depth));
      tl_writer_log (writer, TL_FIRST_THREAD, "Memory.CallstackSpec", { i },
                     TL_ARRAY (frames, sizeof frames));
    }
}

/* One thread's work for one asset, whose class decides its tag and its few callstacks. */
static void
write_burst (TlWriter *writer, GRand *rand, guint64 first, guint64 *live, guint n_live)
{
  guint thread = TL_FIRST_THREAD + g_rand_int_range (rand, 0, N_THREADS),
        asset = g_rand_int_range (rand, 0, N_ASSETS);
  g_autofree char *name = g_strdup_printf ("Asset%u", asset);

  tl_writer_enter (writer, thread);
  tl_writer_log (writer, thread, "Metadata.Asset", TL_TEXT (name), TL_TEXT ("Mesh"), TL_TEXT ("/Game"));
  tl_writer_enter (writer, thread);
  tl_writer_log (writer, thread, "Memory.MemoryScope", { 1 + asset % N_TAGS });
  for (guint64 i = first; i < first + BURST; i++)
    {
      guint64 *slot = &live[i < n_live ? i : (guint) g_rand_int_range (rand, 0, (int) n_live)];
      guint callstack = (asset * 37 + g_rand_int_range (rand, 0, 40)) % N_CALLSTACKS;

      if (*slot != 0)
        tl_writer_log (writer, thread, "Memory.FreeSystem", { *slot }, { 1 + callstack });
      *slot = 0x7f0000000000 + i * 48;
      tl_writer_log (writer, thread, "Memory.AllocSystem", { *slot }, { 1 + callstack },
                     { g_rand_int_range (rand, 1, 4 << callstack % 12) }, { 0 });
    }
  tl_writer_leave (writer, thread);
  tl_writer_leave (writer, thread);
}

int
main (int argc, char **argv)
{
  FILE *file = argc == 4 ? fopen (argv[1], "wb") : NULL;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autofree guint64 *live = NULL;
  gboolean written = TRUE;
  TlWriter *writer;
  guint n_live;

  g_return_val_if_fail (file != NULL, 2);
  live = g_new0 (guint64, n_live = strtoul (argv[3], NULL, 10));
  tl_writer_set_packet_size (writer = tl_writer_new (START), 4000);
  declare (writer, rand);
  for (guint64 i = 0; i < strtoull (argv[2], NULL, 10) && written; i += BURST)
    {
      g_autoptr (GBytes) bytes = NULL;

      if (i % MARKER_PERIOD == 0)
        tl_writer_log (writer, TL_FIRST_THREAD, "Memory.Marker", { START + i * 1000 });
      write_burst (writer, rand, i, live, n_live);
      bytes = tl_writer_take_bytes (writer);
      written = fwrite (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 1, file) == 1;
    }
  g_bytes_unref (tl_writer_free_to_bytes (writer));
  return fclose (file) != 0 || !written;
}
