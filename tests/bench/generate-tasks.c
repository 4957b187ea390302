/* generate-tasks TRACE N_TASKS: writes a trace of short tasks on 8 workers. Every second task depends on an
 * earlier one. */

#include "tl-writer.h"

#include <gio/gio.h>
#include <stdlib.h>

#define START ((guint64) 1 << 50)
#define N_WORKERS 8
#define N_NAMES 200
#define BURST 256
#define STEP 2000

static void
write_burst (TlWriter *writer, GRand *rand, guint64 first)
{
  guint64 time = START + first * STEP;

  for (guint64 id = first; id < first + BURST; id++)
    {
      g_autofree char *name = g_strdup_printf ("Task%d", g_rand_int_range (rand, 0, N_NAMES));

      tl_writer_log (writer, TL_FIRST_THREAD, "TaskTrace.Launched", { time }, { id }, TL_TEXT (name));
      if (id % 2 == 1)
        tl_writer_log (writer, TL_FIRST_THREAD, "TaskTrace.SubsequentAdded", { time },
                       { first + g_rand_int_range (rand, 0, (int) (id - first)) }, { id });
      tl_writer_log (writer, TL_FIRST_THREAD, "TaskTrace.Scheduled", { time }, { id });
    }

  for (guint64 id = first; id < first + BURST; id++)
    {
      guint worker = TL_FIRST_THREAD + 1 + (id - first) * N_WORKERS / BURST;
      guint64 start = START + id * STEP + 10, end = start + g_rand_int_range (rand, 100, STEP - 10);

      tl_writer_log (writer, worker, "TaskTrace.Started", { start }, { id });
      tl_writer_log (writer, worker, "TaskTrace.Finished", { end }, { id });
      tl_writer_log (writer, worker, "TaskTrace.Completed", { end }, { id });
      tl_writer_log (writer, worker, "TaskTrace.Destroyed", { end }, { id });
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (GFile) file = argc == 3 ? g_file_new_for_path (argv[1]) : NULL;
  g_autoptr (GFileOutputStream) output =
      file != NULL ? g_file_create (file, G_FILE_CREATE_NONE, NULL, NULL) : NULL;
  gboolean written = TRUE;
  TlWriter *writer;

  g_return_val_if_fail (output != NULL, 2);
  writer = tl_writer_new (START);
  tl_writer_set_packet_size (writer, 4000);
  for (guint64 first = 0; first < strtoull (argv[2], NULL, 10) && written; first += BURST)
    {
      g_autoptr (GBytes) bytes = NULL;

      write_burst (writer, rand, first);
      bytes = tl_writer_take_bytes (writer);
      written = g_output_stream_write_all (G_OUTPUT_STREAM (output), g_bytes_get_data (bytes, NULL),
                                           g_bytes_get_size (bytes), NULL, NULL, NULL);
    }

  g_bytes_unref (tl_writer_free_to_bytes (writer));
  return !written;
}
