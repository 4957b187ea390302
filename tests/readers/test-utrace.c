/* Reads traces from our own writer, whole, cut short and damaged. */

#include "readers/tl-reader.h"
#include "reports/tl-report.h"
#include "tl-writer.h"

#define START ((guint64) 1 << 40)
#define N_FRAMES 20

static gboolean
wants_snapshot (TlReading *reading)
{
  return FALSE;
}

static TlSnapshot *
load (gconstpointer data, gsize size)
{
  g_autoptr (GInputStream) source = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (TlTrace) trace = tl_trace_new ();
  const TlReader *reader = tl_reader_open (source, &stream, NULL, NULL);

  return reader != NULL && reader->read (&(TlReading){ stream, NULL, trace, wants_snapshot }, NULL)
             ? tl_snapshot_new (trace)
             : NULL;
}

/* Each frame of 1000 ns has a scope of 800 ns, which recurses for 300 ns. */
static GBytes *
write_frames (void)
{
  TlWriter *writer = tl_writer_new (START);

  for (guint64 time = START; time < START + (guint64) N_FRAMES * 1000; time += 1000)
    {
      tl_writer_log (writer, TL_FIRST_THREAD, "Misc.BeginFrame", { time }, { 0 });
      tl_writer_begin_scope (writer, TL_FIRST_THREAD, time + 100, "Tick");
      tl_writer_begin_scope (writer, TL_FIRST_THREAD, time + 200, "Tick");
      tl_writer_end_scope (writer, TL_FIRST_THREAD, time + 500);
      tl_writer_end_scope (writer, TL_FIRST_THREAD, time + 900);
      tl_writer_log (writer, TL_FIRST_THREAD + 1, "Misc.EndFrame", { time + 1000 }, { 0 });
    }
  return tl_writer_free_to_bytes (writer);
}

static gint64
get_number (const TlTable *table, const char *column)
{
  g_auto (TlRow) row = { 0 };

  tl_table_get_row (table, 0, &row);
  return row.cells[tl_schema_find_column (table->schema, column)].integer;
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (GBytes) bytes = write_frames ();
  g_autoptr (TlSnapshot) snapshot = load (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autoptr (TlQuery) query = tl_query_new ();
  g_autoptr (TlTable) timers = tl_report_run (tl_report_find ("timers", NULL), snapshot, query, NULL, NULL);

  g_assert_cmpuint (snapshot->diagnostics->len, ==, 0);
  g_assert_cmpint (get_number (timers, "total_ns") / N_FRAMES, ==, 1100);
  g_assert_cmpint (get_number (timers, "inclusive_ns") / N_FRAMES, ==, 800);
  g_assert_cmpint (get_number (timers, "self_ns") / N_FRAMES, ==, 800);
}

static void
test_prefixes_invent_nothing (void)
{
  g_autoptr (GBytes) bytes = write_frames ();
  guint64 n_slices = 0;

  for (gsize size = 0; size <= g_bytes_get_size (bytes); size++)
    {
      g_autoptr (TlSnapshot) snapshot = load (g_bytes_get_data (bytes, NULL), size);

      g_assert_cmpuint (snapshot != NULL ? snapshot->n_slices : 0, >=, n_slices);
      n_slices = snapshot != NULL ? snapshot->n_slices : 0;
    }
  g_assert_cmpuint (n_slices / 2, ==, N_FRAMES);
}

static void
test_mutants_answer_every_report (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);
  g_autoptr (TlQuery) query = tl_query_new ();
  g_autofree char *path = g_build_filename (g_getenv ("TRACELATHE_BUILD_DIR"), "tests", "demo.utrace", NULL);
  g_autofree char *demo = NULL;
  guint n_opened = 0;
  gsize size;

  g_assert_true (g_file_get_contents (path, &demo, &size, NULL));
  for (guint round = 0; round < 200; round++)
    {
      g_autofree guint8 *mutant = g_memdup2 (demo, size);
      g_autoptr (TlSnapshot) snapshot = NULL;

      for (guint i = 0; i < 8; i++)
        mutant[g_rand_int_range (rand, 0, (int) size)] = g_rand_int (rand);
      n_opened += (snapshot = load (mutant, size)) != NULL;

      for (const TlReport *const *report = tl_report_get_all (); snapshot != NULL && *report != NULL;
           report++)
        {
          g_autoptr (TlTable) table = tl_report_run (*report, snapshot, query, NULL, NULL);

          g_assert_cmpint (table != NULL, ==, (*report)->has_data (snapshot));
        }
    }
  g_assert_cmpuint (n_opened, >, 150);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/utrace/recursion", test_recursion_counts_once);
  g_test_add_func ("/utrace/prefixes", test_prefixes_invent_nothing);
  g_test_add_func ("/utrace/mutants", test_mutants_answer_every_report);
  return g_test_run ();
}
