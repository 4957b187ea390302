/* Reads traces from our own writer, whole, cut short and damaged. */

#include "model/tl-code.h"
#include "query/tl-report.h"
#include "readers/tl-reader.h"
#include "reports/tl-reports.h"
#include "symbols/tl-resolver.h"
#include "tl-writer.h"

#define START ((guint64) 1 << 40)
#define N_FRAMES 20

static TlSnapshot *
load (gconstpointer data, gsize size)
{
  g_autoptr (GInputStream) source = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (TlTrace) trace = tl_trace_new ();
  const TlReader *reader = tl_reader_open (source, TL_READER_HEAD_SIZE, &stream, NULL, NULL, NULL);

  return reader != NULL && reader->read (&(TlReading){ stream, NULL, trace }, NULL) ? tl_snapshot_new (trace)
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

          g_assert_cmpint (table != NULL, ==, tl_report_has_data (*report, snapshot));
        }
    }
  g_assert_cmpuint (n_opened, >, 150);
}

#define BYTES(literal) TL_ARRAY (literal, sizeof (literal) - 1)

static TlSnapshot *
finish (TlWriter *writer)
{
  g_autoptr (GBytes) bytes = tl_writer_free_to_bytes (writer);

  return load (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* Each encodes 0x401000 and then 0x400f80. */
static void
test_compressed_callstacks (void)
{
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (TlSnapshot) snapshot = NULL;

  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.CallstackSpecDelta7bit", { 1 },
                 BYTES ("\x80\xc0\x80\x04\xff\x01"));
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.CallstackSpecDeltaVarInt", { 2 },
                 BYTES ("\xe0\x80\x20\x00\x80\xff"));
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.CallstackSpecXORAndRLE", { 3 },
                 BYTES ("\x29\x00\x10\x40\x33\x80\x1f"));
  snapshot = finish (writer);

  for (guint32 callstack = 1; callstack <= 3; callstack++)
    {
      const TlStackNode *node =
          tl_snapshot_get_stack_node (snapshot, tl_snapshot_get_innermost (snapshot, callstack));

      g_assert_cmphex (tl_snapshot_get_address (snapshot, node->address)->offset, ==, 0x401000);
      g_assert_cmphex (
          tl_snapshot_get_address (snapshot, tl_snapshot_get_stack_node (snapshot, node->caller)->address)
              ->offset,
          ==, 0x400f80);
    }
}

static void
test_coroutines_and_stats (void)
{
  TlWriter *writer = tl_writer_new (1);
  g_autoptr (TlSnapshot) snapshot = NULL;
  const TlTrackView *track;
  TlRows values;

  /* A resume of depth 1 at cycle 20, and its suspend 5 later. */
  tl_writer_log (writer, TL_FIRST_THREAD, "CpuProfiler.EventBatchV3", BYTES ("\x53\x07\x01\x16\x01"));
  /* Stat 1 is set to 5 at cycle 20, and goes up by one 2 later. */
  tl_writer_log (writer, TL_FIRST_THREAD, "Stats.Spec", { 1 }, TL_TEXT ("Actors"));
  tl_writer_log (writer, TL_FIRST_THREAD, "Stats.EventBatch2", BYTES ("\x0b\x14\x0a\x08\x02"));
  snapshot = finish (writer);

  track = tl_snapshot_get_track (snapshot, 0);
  g_assert_cmpuint (track->n_lanes, ==, 2);
  for (guint lane = 0; lane < 2; lane++)
    {
      TlSlice slice = tl_lane_view_get (&track->lanes[lane], 0);

      g_assert_cmpstr (tl_snapshot_get_label (snapshot, &slice)->name, ==,
                       lane == 0 ? "Coroutine" : "<unknown>");
      g_assert_cmpint (slice.end - slice.start, ==, 5);
    }

  values = g_array_index (snapshot->counters, TlCounterView, 0).values;
  g_assert_cmpuint (values.len, ==, 2);
  g_assert_cmpint (tl_rows_get (values, TlCounterValue, 1)->integer, ==, 6);
  g_assert_cmpint (tl_rows_get (values, TlCounterValue, 1)->time - snapshot->origin, ==, 21);
}

/* The GUID and the answer are those of crash.expected.json. */
static void
test_windows_module (void)
{
  g_autofree char *folder = g_build_filename (g_getenv ("TRACELATHE_SHARED"), "traces", "symbol-files", NULL);
  g_autoptr (TlResolver) resolver = tl_resolver_new (0);
  g_autoptr (TlSnapshot) snapshot = NULL;
  guint64 return_address = GUINT64_TO_LE (0x401026);
  const TlSymbol *symbol;
  TlSearchPaths *paths;
  TlWriter *writer;

  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    {
      g_test_skip ("../shared/traces is missing");
      return;
    }

  writer = tl_writer_new (START);
  tl_writer_log (writer, 0, "Diagnostics.ModuleInit", TL_TEXT ("pdb"), { 0 });
  tl_writer_log (writer, 0, "Diagnostics.ModuleLoad", TL_TEXT ("D:\\Game\\CRASH.EXE"), { 0x400000 },
                 { 0x9000 },
                 BYTES ("\x9d\xd9\x49\x32\x40\x0c\x31\x49\x86\x10\xf4\xe4\xfb\x0b\x69\x36\x01\0\0\0"));
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.CallstackSpec", { 1 },
                 TL_ARRAY (&return_address, sizeof return_address));
  snapshot = finish (writer);

  paths = tl_search_paths_new ();
  tl_search_paths_add (paths, &(TlSearchPath){ folder });
  tl_resolver_set_paths (resolver, paths);
  tl_resolver_update (resolver, snapshot, TRUE);
  while (tl_resolver_is_busy (resolver))
    g_main_context_iteration (NULL, TRUE);

  g_assert_true (g_str_has_suffix (tl_snapshot_get_module (snapshot, 0)->state->symbol_file, "/crash.pdb"));
  g_assert_null (tl_snapshot_get_module (snapshot, 0)->state->message);
  symbol = tl_snapshot_get_address (snapshot, 0)->symbol;
  g_assert_cmpstr (symbol->frames[0].function, ==, "google_breakpad::CrashGenerationClient::RequestDump");
  g_assert_cmpuint (symbol->frames[0].line, ==, 338);
}

static void
append_written (GByteArray *file, TlWriter *writer)
{
  g_autoptr (GBytes) bytes = tl_writer_take_bytes (writer);

  g_byte_array_append (file, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
assert_gap (const TlSnapshot *snapshot, guint32 owner, gint64 from, gint64 to)
{
  guint32 track = tl_snapshot_find_track (snapshot, &tl_gap_track_type, owner);
  TlSlice gap;

  g_assert_cmpuint (track, !=, TL_NO_TRACK);
  gap = tl_lane_view_get (tl_snapshot_get_track (snapshot, track)->lanes, 0);
  g_assert_cmpint (gap.start - snapshot->origin, ==, from);
  g_assert_cmpint (gap.end - snapshot->origin, ==, to);
}

static void
test_gaps (void)
{
  static const guint8 not_lz4[] = { 10, 0, TL_FIRST_THREAD, 0x80, 100, 0, 0xff, 0xff, 0xff, 0xff };
  g_autoptr (GByteArray) file = g_byte_array_new ();
  g_autoptr (TlSnapshot) snapshot = NULL;
  TlWriter *writer = tl_writer_new (START);

  tl_writer_begin_scope (writer, TL_FIRST_THREAD, START + 100, "Before");
  tl_writer_end_scope (writer, TL_FIRST_THREAD, START + 200);
  tl_writer_log (writer, TL_FIRST_THREAD + 1, "Misc.BeginFrame", { START + 50 }, { 0 });
  append_written (file, writer);

  tl_writer_log (writer, TL_FIRST_THREAD + 1, "Misc.EndFrame", { START + 60 }, { 0 });
  g_bytes_unref (tl_writer_take_bytes (writer));
  g_byte_array_append (file, not_lz4, sizeof not_lz4);

  tl_writer_begin_scope (writer, TL_FIRST_THREAD, START + 700, "After");
  tl_writer_log (writer, TL_FIRST_THREAD + 1, "Misc.BeginFrame", { START + 900 }, { 0 });
  append_written (file, writer);
  g_bytes_unref (tl_writer_free_to_bytes (writer));

  snapshot = load (file->data, file->len);
  assert_gap (snapshot, 0, 200, 700);
  assert_gap (snapshot, TL_ANY_THREAD, 50, 900);
}

/* A block that comes and goes between two markers still shows, as a peak. */
static void
test_memory_in_use (void)
{
  static const double expected[] = { 80, 880, 80, 0 };
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (GBytes) file = NULL;
  g_autoptr (TlSnapshot) snapshot = NULL;

  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.AllocSystem", { 0x1000 }, { 0 }, { 10 }, { 0 });
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.Marker", { START + 100 });
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.AllocSystem", { 0x2000 }, { 0 }, { 100 }, { 0 });
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.FreeSystem", { 0x2000 }, { 0 });
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.Marker", { START + 200 });
  tl_writer_log (writer, TL_FIRST_THREAD, "Memory.FreeSystem", { 0x1000 }, { 0 });
  file = tl_writer_free_to_bytes (writer);

  snapshot = load (g_bytes_get_data (file, NULL), g_bytes_get_size (file));
  g_assert_cmpuint (g_array_index (snapshot->counters, TlCounterView, 0).values.len, ==,
                    G_N_ELEMENTS (expected));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpfloat (tl_counter_view_get (&g_array_index (snapshot->counters, TlCounterView, 0), i), ==,
                       expected[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/utrace/recursion", test_recursion_counts_once);
  g_test_add_func ("/utrace/prefixes", test_prefixes_invent_nothing);
  g_test_add_func ("/utrace/mutants", test_mutants_answer_every_report);
  g_test_add_func ("/utrace/compressed-callstacks", test_compressed_callstacks);
  g_test_add_func ("/utrace/coroutines-and-stats", test_coroutines_and_stats);
  g_test_add_func ("/utrace/gaps", test_gaps);
  g_test_add_func ("/utrace/memory-in-use", test_memory_in_use);
  g_test_add_func ("/utrace/windows-module", test_windows_module);
  return g_test_run ();
}
